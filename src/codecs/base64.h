// Base64 as in RFC 4648: the standard alphabet, with padding and without line breaks.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/bytes.h"

namespace tailrace {

constexpr uint64_t base64_size(uint64_t bytes) { return ceil_div(bytes, 3) * 4; }

/// Writes exactly base64_size() characters, and returns their end.
char* encode_base64(ByteSpan bytes, char* out);

std::string encode_base64(ByteSpan bytes);

/// Nothing if `text` is not base64. For short texts, such as a schema.
std::optional<std::string> decode_base64(std::string_view text);

}  // namespace tailrace
