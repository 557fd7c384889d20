// FastLanes bit-packing: blocks of 1,024 integers of `width` bytes, each cut to `bits` bits, in 128 * bits bytes.
//
// A block has 128 / width lanes. Each lane is a stream of bits, and the lanes' words are interleaved, so every step
// shifts whole vectors by one amount. Row r of the lanes holds the values from lane_row_start(r) on.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace tailrace::kernels {

constexpr size_t kPackedBlockValues = 1024;

/// The order in which groups of eight rows take the 16-value columns of a block. It is its own inverse.
constexpr size_t kLaneOrder[8] = {0, 4, 2, 6, 1, 5, 3, 7};

constexpr size_t lane_row_start(size_t row) { return 16 * kLaneOrder[row / 8] + 128 * (row % 8); }
constexpr size_t packed_block_bytes(unsigned bits) { return size_t{128} * bits; }

/// Unpacks whole blocks. Neither side needs to be aligned beyond `width`.
void unpack_blocks(const void* packed, size_t blocks, unsigned width, unsigned bits, void* out);

/// Packs the low bits of whole blocks.
void pack_blocks(const void* values, size_t blocks, unsigned width, unsigned bits, void* packed);

/// `out[i]` becomes the value at `indices[i] - first` of the blocks, which is below 2^31, for `bits` above 0.
void unpack_at(const void* packed, unsigned width, unsigned bits, std::span<const uint32_t> indices, uint32_t first,
               void* out);

}  // namespace tailrace::kernels
