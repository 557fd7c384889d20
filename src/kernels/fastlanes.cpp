#include "kernels/fastlanes.h"

#include <algorithm>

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
      HWY_UNROLL(8)
      for (size_t lane = 0; lane < kLanes; lane += hn::Lanes(d)) {
        auto value = hn::ShiftRightSame(hn::LoadU(d, words + lane), shift);
        if (straddles) value = value | hn::ShiftLeftSame(hn::LoadU(d, words + kLanes + lane), kWordBits - shift);
        hn::StoreU(value & mask, d, values + lane);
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
  if (bits == 0) return static_cast<void>(std::memset(out, 0, blocks * kPackedBlockValues * width));
  visit_unsigned(width, [&]<class U>() {
    TAILRACE_CALL(unpack_blocks<U>, static_cast<const U*>(packed), blocks, bits, static_cast<U*>(out));
  });
}

void pack_blocks(const void* values, size_t blocks, unsigned width, unsigned bits, void* packed) {
  visit_unsigned(width, [&]<class U>() {
    TAILRACE_CALL(pack_blocks<U>, static_cast<const U*>(values), blocks, bits, static_cast<U*>(packed));
  });
}

}  // namespace tailrace::kernels
#endif
