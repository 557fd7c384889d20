// Parquet's encodings of integers. Each function appends to `out`.
#pragma once

#include <cstdint>
#include <span>

#include "base/buffer.h"

namespace tailrace::parquet {

/// Runs of one value, and between them groups of eight packed values, all of which fit in `bits` bits.
///   3 3 3 3 3 3 3 3 3 3 3 3 3 3 3 3 3   1 2 0   at 2 bits is   22 03   03 09 00
void encode_hybrid(std::span<const uint8_t> values, unsigned bits, Vector<std::byte>& out);
void encode_hybrid(std::span<const uint32_t> values, unsigned bits, Vector<std::byte>& out);

/// The hybrid after its length in bytes, which is how levels and booleans are stored.
template <class T>
void encode_hybrid_with_length(std::span<const T> values, unsigned bits, Vector<std::byte>& out) {
  const size_t start = out.size();
  out.extend(sizeof(uint32_t));
  encode_hybrid(values, bits, out);
  store(&out[start], static_cast<uint32_t>(out.size() - start - sizeof(uint32_t)));
}

/// One bit for each of the values, which are 0 or 1.
void encode_bits(std::span<const uint32_t> values, Vector<std::byte>& out);

/// DELTA_BINARY_PACKED, for values of 4 or 8 bytes.
void encode_deltas(const void* values, size_t count, unsigned width, Vector<std::byte>& out);

}  // namespace tailrace::parquet
