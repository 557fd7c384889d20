// Moving and checking strings that are given by their starts and lengths, which lie inside their source.
#pragma once

#include <cstdint>
#include <span>

#include "base/bytes.h"

namespace tailrace::kernels {

/// Copies the strings end to end, and may overwrite 64 bytes after the last. Reads nothing outside `source`.
void copy_strings(ByteSpan source, const uint32_t* starts, std::span<const uint32_t> lengths, std::byte* out);

/// Writes an Arrow view of 16 bytes for each string. `source` is the data buffer numbered `buffer`.
void make_views(ByteSpan source, const uint32_t* starts, std::span<const uint32_t> lengths, uint32_t buffer, void* out);

bool is_ascii(ByteSpan bytes);

/// Whether each of the strings, which lie end to end in `bytes` and fill it, is UTF-8 by itself.
bool are_utf8(ByteSpan bytes, std::span<const uint32_t> lengths);

}  // namespace tailrace::kernels
