// Arithmetic over spans of integers. `width` is the bytes of one value, and arithmetic wraps at it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace tailrace::kernels {

/// Adds the low bits of `addend` to each value.
void add_constant(void* values, size_t count, unsigned width, uint64_t addend);

/// `values[i] = first + i * step`.
void fill_sequence(void* values, size_t count, unsigned width, uint64_t first, uint64_t step);

/// `values[i] = values[i] * factor + addends[i]`.
void multiply_add(uint64_t* values, size_t count, uint64_t factor, const uint64_t* addends);

/// Turns 0, 1, 2, 3, ... into 0, -1, 1, -2, ...
void unfold_zigzag(void* values, size_t count, unsigned width);

/// Converts between any of the widths 1, 2, 4, 8, 16 and 32, by extending or by dropping the high bytes.
void resize_integers(const void* from, unsigned from_width, bool is_signed, size_t count, void* to, unsigned to_width);

/// Converts integers of up to 8 bytes. One that is negative or too large becomes the greatest. Returns the greatest
/// that it wrote, or 0 for none.
uint32_t to_indices(const void* from, unsigned from_width, bool is_signed, std::span<uint32_t> to);
uint64_t to_indices(const void* from, unsigned from_width, bool is_signed, std::span<uint64_t> to);

struct Extremes {
  uint64_t min;  ///< Sign-extended, for signed values.
  uint64_t max;
};

/// For at least one value, of up to 8 bytes.
Extremes find_extremes(const void* values, size_t count, unsigned width, bool is_signed);

uint64_t sum(std::span<const uint32_t> values);

/// `out[i] = start + values[0] + ... + values[i]`. The input and the output may be the same.
void prefix_sum(std::span<const uint32_t> values, uint32_t start, uint32_t* out);
void prefix_sum(std::span<const uint32_t> values, uint64_t start, uint64_t* out);

/// `out[i] = ends[i] - starts[i]`. Returns false if any is negative or does not fit.
bool subtract(const uint32_t* ends, const uint32_t* starts, size_t count, uint32_t* out);
bool subtract(const uint64_t* ends, const uint64_t* starts, size_t count, uint32_t* out);

/// Sets bit i of `words` if `values[i] - low`, as an unsigned number, is at most `span`. Writes whole words.
void mark_in_range(const void* values, size_t count, unsigned width, uint64_t low, uint64_t span, uint64_t* words);

}  // namespace tailrace::kernels
