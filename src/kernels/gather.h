// Moving fixed-width values and bits by index. `width` is 1, 2, 4, 8, 16 or 32 bytes. Nothing is written past the end
// of an output, unless a function says so.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/bitmap.h"

namespace tailrace::kernels {

/// `out[i] = values[indices[i] - first]`, where every such position is below `value_count`.
void gather(const void* values, size_t value_count, unsigned width, std::span<const uint32_t> indices, uint32_t first,
            void* out);

/// `out[positions[i] - first] = values[i]`.
void scatter(const void* values, unsigned width, std::span<const uint32_t> positions, uint32_t first, void* out);

/// Sets `values[i]` to zero wherever bit i of `keep` is clear.
void clear_unless(BitView keep, uint32_t* values);

void fill(const void* value, unsigned width, size_t count, void* out);

/// Repeats `values[j]` up to position `ends[j]` of the output. The ends ascend, and there is at least one.
void expand_runs(const void* values, unsigned width, std::span<const uint32_t> ends, void* out);

/// Sets bit i of `words` to bit `first_bit + indices[i]` of `bytes`, in wrapping arithmetic. Writes whole words.
void gather_bits(const void* bytes, uint64_t first_bit, std::span<const uint32_t> indices, uint64_t* words);

/// Writes the position of each set bit, and may overwrite 64 bytes after the last.
void list_set_bits(std::span<const uint64_t> words, uint32_t* out);

}  // namespace tailrace::kernels
