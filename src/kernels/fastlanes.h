// FastLanes bit-packing: blocks of 1,024 integers of `width` bytes, each cut to `bits` bits, in 128 * bits bytes.
//
// A block has 128 / width lanes. Each lane is a stream of bits, and the lanes' words are interleaved, so every step
// shifts whole vectors by one amount. Row r of the lanes holds the values from lane_row_start(r) on.
#pragma once

#include <cstddef>
#include <cstdint>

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

/// The value at `position` of one block, for `bits` above 0.
template <class U>
[[gnu::always_inline]] inline U unpack_one(const U* block, unsigned bits, size_t position) {
  constexpr size_t kWordBits = 8 * sizeof(U);
  constexpr size_t kLanes = kPackedBlockValues / kWordBits;
  const size_t lane = position % kLanes;
  const size_t first_bit = (8 * kLaneOrder[(position % 128 - lane) / 16] + position / 128) * bits;
  const U* word = block + first_bit / kWordBits * kLanes + lane;
  const size_t shift = first_bit % kWordBits;
  // Without a branch: a value that lies in one word takes its high part from that word too, and the mask drops it.
  const size_t next = shift + bits > kWordBits ? kLanes : 0;
  const uint64_t value = word[0] >> shift | uint64_t{word[next]} << 1 << (kWordBits - 1 - shift);
  return static_cast<U>(value & (~uint64_t{0} >> (64 - bits)));
}

}  // namespace tailrace::kernels
