// The inner loops of Parquet's page encodings. `width` is the bytes of one value: 4 or 8, unless a function says so.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/bitmap.h"

namespace tailrace::kernels {

/// Copies the values whose bit is set in `keep`, and may overwrite 64 bytes after the last.
void compact(const void* values, unsigned width, BitView keep, void* out);

/// How many of the bytes equal `value`.
size_t count_equal(std::span<const uint8_t> bytes, uint8_t value);

constexpr size_t kDeltaBlock = 128;
constexpr size_t kDeltaMiniblock = 32;

/// Takes the kDeltaBlock differences between one more values, less the least of them, which it returns. Arithmetic
/// wraps at the width. `bits` gets the bits that the greatest of each miniblock needs.
int64_t subtract_neighbours(const void* values, unsigned width, void* deltas, uint8_t* bits);

/// Writes byte 0 of every value, then byte 1 of every value, and so on. Takes any width.
void split_streams(const void* values, size_t count, unsigned width, void* out);

/// How many bytes at the start of both are the same.
size_t common_prefix(std::string_view a, std::string_view b);

}  // namespace tailrace::kernels
