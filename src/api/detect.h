// Telling an input's format.
#pragma once

#include "api/formats.h"
#include "base/file_bytes.h"

namespace tailrace {

/// How many of an input's first bytes tell the binary formats apart.
constexpr uint64_t kHeadBytes = 64;

/// The format that the extension of an input's name promises, looking through `.gz` and `.zst`, or null.
const Format* promised_format(std::string_view name);

/// The format of an input, from its content. Its name counts only where the content leaves doubt.
/// Throws kCorrupt if it is in none of the formats.
const Format& detect_format(const FileBytes& bytes);

}  // namespace tailrace
