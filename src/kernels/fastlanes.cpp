#include "kernels/fastlanes.h"

#include <algorithm>

#include "base/assert.h"
#include "base/numbers.h"
#include "kernels/prefetch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/fastlanes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// The bit width is a run-time value. A shift by a register costs little more than one by a constant, and it spares
// compiling 120 widths for each target.
HWY_BEFORE_NAMESPACE();
namespace tailrace::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <class U>
void unpack_blocks(const U* HWY_RESTRICT packed, size_t blocks, unsigned bits, U* HWY_RESTRICT out) {
  constexpr unsigned kWordBits = 8 * sizeof(U);
  constexpr size_t kLanes = kPackedBlockValues / kWordBits;
  const hn::ScalableTag<U> d;
  const auto mask = hn::Set(d, static_cast<U>(low_bits(bits)));
  for (; blocks > 0; --blocks, packed += bits * kLanes, out += kPackedBlockValues) {
    // The rest of a cascade runs between blocks, and the CPU's own prefetcher does not look far enough ahead for that.
    const uintptr_t ahead = reinterpret_cast<uintptr_t>(packed) + std::max<size_t>(2048, packed_block_bytes(bits));
    for (size_t line = 0; line < packed_block_bytes(bits); line += 64) prefetch(ahead + line);
    HWY_UNROLL(8)
    for (unsigned row = 0; row < kWordBits; ++row) {
      const U* words = packed + row * bits / kWordBits * kLanes;
      const int shift = row * bits % kWordBits;
      const bool straddles = shift + bits > kWordBits;
      U* values = out + lane_row_start(row);
      prefetch_output(values, kPackedBlockValues * sizeof(U));  // The same row of the next block, which has two lines.
      prefetch_output(values + kLanes / 2, kPackedBlockValues * sizeof(U));
      HWY_UNROLL(8)
      for (size_t lane = 0; lane < kLanes; lane += hn::Lanes(d)) {
        auto value = hn::ShiftRightSame(hn::LoadU(d, words + lane), shift);
        if (straddles) value = value | hn::ShiftLeftSame(hn::LoadU(d, words + kLanes + lane), kWordBits - shift);
        hn::StoreU(value & mask, d, values + lane);
      }
    }
  }
}

/// Where a value's bits start: `shift` bits into the word `low`. If they run on, it is into `high`; otherwise that is
/// the same word, whose extra bits the mask drops.
///
/// With 32-bit words and 5 bits, position 835 is 6 * 128 + 67: lane 3, column 4, and so row 8 * kLaneOrder[4] + 6 = 14.
/// It starts at bit 70 of its lane, which is 6 bits into the lane's word 2: `low` is 2 * 32 + 3.
struct BitPosition {
  uint32_t low;
  uint32_t high;
  uint32_t shift;
};

template <class U>
HWY_INLINE BitPosition locate_bits(uint32_t position, unsigned bits) {
  constexpr uint32_t kWordBits = 8 * sizeof(U);
  constexpr uint32_t kLanes = kPackedBlockValues / kWordBits;
  constexpr uint32_t kValues = kPackedBlockValues;
  const uint32_t lane = position % kLanes;
  const uint32_t column = (position % 128 - lane) / 16;
  const uint32_t row_group = (column & 1) << 2 | (column & 2) | column >> 2;  // kLaneOrder, without a load.
  const uint32_t first_bit = (8 * row_group + position % kValues / 128) * bits;
  const uint32_t low = (position / kValues * bits + first_bit / kWordBits) * kLanes + lane;
  const uint32_t shift = first_bit % kWordBits;
  return {low, shift + bits > kWordBits ? low + kLanes : low, shift};
}

/// The arithmetic is done for many values first, in a vector loop. The loads then follow each other so closely that the
/// CPU waits for many cache misses at once.
template <class U>
void unpack_at(const U* HWY_RESTRICT packed, unsigned bits, const uint32_t* HWY_RESTRICT indices, size_t count,
               uint32_t first, U* HWY_RESTRICT out) {
  constexpr size_t kStep = 256;
  const uint64_t mask = low_bits(bits);
  for (size_t done = 0; done < count; done += kStep) {
    const size_t in_step = std::min(kStep, count - done);
    uint32_t lows[kStep];
    uint32_t highs[kStep];
    uint32_t shifts[kStep];
    for (size_t i = 0; i < in_step; ++i) {
      const BitPosition start = locate_bits<U>(indices[done + i] - first, bits);
      lows[i] = start.low;
      highs[i] = start.high;
      shifts[i] = start.shift;
    }
    HWY_UNROLL(4)
    for (size_t i = 0; i < in_step; ++i) {
      const uint64_t low = packed[lows[i]];
      const uint64_t high = packed[highs[i]];
      if constexpr (sizeof(U) == 8) {
        out[done + i] = static_cast<uint64_t>((Uint128{high} << 64 | low) >> (shifts[i] % 64)) & mask;
      } else {
        out[done + i] = static_cast<U>((high << 8 * sizeof(U) | low) >> shifts[i] & mask);
      }
    }
  }
}

template <class U>
void pack_blocks(const U* HWY_RESTRICT values, size_t blocks, unsigned bits, U* HWY_RESTRICT packed) {
  constexpr unsigned kWordBits = 8 * sizeof(U);
  constexpr size_t kLanes = kPackedBlockValues / kWordBits;
  const hn::ScalableTag<U> d;
  const auto mask = hn::Set(d, static_cast<U>(low_bits(bits)));
  for (; blocks > 0; --blocks, packed += bits * kLanes, values += kPackedBlockValues) {
    for (size_t lane = 0; lane < kLanes; lane += hn::Lanes(d)) {
      U* words = packed + lane;
      auto word = hn::Zero(d);
      unsigned filled = 0;
      for (unsigned row = 0; row < kWordBits; ++row) {
        const auto value = hn::LoadU(d, values + lane_row_start(row) + lane) & mask;
        word = word | hn::ShiftLeftSame(value, filled);
        filled += bits;
        if (filled < kWordBits) continue;
        hn::StoreU(word, d, words);
        words += kLanes;
        filled -= kWordBits;
        word = filled == 0 ? hn::Zero(d) : hn::ShiftRightSame(value, bits - filled);
      }
    }
  }
}

}  // namespace tailrace::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "kernels/call.h"

namespace tailrace::kernels {

void unpack_blocks(const void* packed, size_t blocks, unsigned width, unsigned bits, void* out) {
  TAILRACE_ASSERT(bits <= 8 * width);
  if (bits == 0) return static_cast<void>(std::memset(out, 0, blocks * kPackedBlockValues * width));
  visit_unsigned(width, [&]<class U>() {
    TAILRACE_CALL(unpack_blocks<U>, static_cast<const U*>(packed), blocks, bits, static_cast<U*>(out));
  });
}

void unpack_at(const void* packed, unsigned width, unsigned bits, std::span<const uint32_t> indices, uint32_t first,
               void* out) {
  TAILRACE_ASSERT(bits > 0 && bits <= 8 * width);
  visit_unsigned(width, [&]<class U>() {
    TAILRACE_CALL(unpack_at<U>, static_cast<const U*>(packed), bits, indices.data(), indices.size(), first,
                  static_cast<U*>(out));
  });
}

void pack_blocks(const void* values, size_t blocks, unsigned width, unsigned bits, void* packed) {
  TAILRACE_ASSERT(bits <= 8 * width);
  visit_unsigned(width, [&]<class U>() {
    TAILRACE_CALL(pack_blocks<U>, static_cast<const U*>(values), blocks, bits, static_cast<U*>(packed));
  });
}

}  // namespace tailrace::kernels
#endif
