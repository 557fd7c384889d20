// Between floats and the integers of ALP and ALP-RD. Decoding is in place. `width` is 4 or 8.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tailrace::kernels {

constexpr unsigned max_alp_exponent(unsigned width) { return width == 4 ? 10 : 18; }

/// `(value * 10^factor) * 10^-exponent`, with each step rounded to the float's own width, as the format demands.
void decode_alp(void* values, size_t count, unsigned width, unsigned exponent, unsigned factor);

/// The reverse, which may overwrite 64 bytes after the last integer. Sets bit i of `exact` if integer i decodes to the
/// very bits of value i. Writes whole words.
void encode_alp(const void* values, size_t count, unsigned width, unsigned exponent, unsigned factor, void* integers,
                uint64_t* exact);

/// `values[i] |= high[i] << shift`, for a shift below the width in bits.
void join_high_bits(void* values, size_t count, unsigned width, const uint16_t* high, unsigned shift);

/// `codes[i] = table[codes[i] % 8]`.
void look_up_eight(uint16_t* codes, size_t count, const uint16_t (&table)[8]);

}  // namespace tailrace::kernels
