// The inner loops of reading Parquet's pages. Bits are packed lowest first, and nothing outside a span is touched.
#pragma once

#include <cstdint>
#include <span>

#include "base/bitmap.h"

namespace tailrace::kernels {

/// One run of Parquet's hybrid of repeats and packed values.
struct HybridRun {
  static constexpr uint32_t kPacked = uint32_t{1} << 31;

  uint32_t end;      ///< How many values it and the runs before it hold.
  uint32_t content;  ///< The value that is repeated, or kPacked plus the offset of the packed bytes.
};

/// Fills `out` with the values from number `first` on. The runs cover those, and `bytes` hold all their packed values,
/// which have from 0 to 32 `bits`.
void read_hybrid(ByteSpan bytes, unsigned bits, std::span<const HybridRun> runs, uint32_t first,
                 std::span<uint32_t> out);

/// Sets a bit of `words` for each value of the runs, whose values have one bit. May overwrite 8 bytes after the last.
void read_hybrid_bits(ByteSpan bytes, std::span<const HybridRun> runs, uint64_t* words);

/// Writes `count` values of `width` bytes, 4 or 8. Each is the one before it, plus `least`, plus the next of the
/// numbers that are packed in `bytes` at 0 to 64 `bits`. The value before `out` is the start. Arithmetic wraps.
void add_packed_deltas(ByteSpan bytes, unsigned bits, uint64_t least, size_t count, unsigned width, void* out);

/// Undoes split_streams(), at any width.
void join_streams(const void* streams, size_t count, unsigned width, void* out);

/// `values` has a place of `width` bytes (1, 2, 4, 8, 16 or 32) for each bit of `valid`. Its last `value_count` places
/// hold a value for each set bit. Moves each value to the place of its bit, and zeroes the other places.
void expand_in_place(void* values, unsigned width, BitView valid, size_t value_count);

/// Writes, end to end, those of `bits` whose bit in `mask` is set. May overwrite one word after the last.
void extract_bits(const uint64_t* bits, std::span<const uint64_t> mask, uint64_t* out);

/// For each set bit of `marks`, writes how many bits of `counted` are set before it.
void rank_marks(std::span<const uint64_t> marks, const uint64_t* counted, uint32_t* out);

}  // namespace tailrace::kernels
