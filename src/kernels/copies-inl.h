// The copies of earlier bytes that Snappy and Zstandard are made of. It is included once for each target.
#if defined(TAILRACE_KERNELS_COPIES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TAILRACE_KERNELS_COPIES_INL_H
#undef TAILRACE_KERNELS_COPIES_INL_H
#else
#define TAILRACE_KERNELS_COPIES_INL_H
#endif

#include <hwy/highway.h>

#include <array>

HWY_BEFORE_NAMESPACE();
namespace tailrace::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t kRepeatBytes = 64;
constexpr size_t kPatternBytes = 16;

/// For a period of 3, the bytes 0 1 2 0 1 2 0 and so on.
constexpr auto kPatterns = [] {
  std::array<std::array<uint8_t, kRepeatBytes>, kPatternBytes + 1> patterns{};
  for (size_t period = 1; period <= kPatternBytes; ++period) {
    for (size_t i = 0; i < kRepeatBytes; ++i) patterns[period][i] = i % period;
  }
  return patterns;
}();

template <size_t kBytes>
HWY_INLINE void move_bytes(const uint8_t* from, uint8_t* to) {
  const hn::CappedTag<uint8_t, kBytes> d;
  HWY_UNROLL(2)
  for (size_t at = 0; at < kBytes; at += hn::Lanes(d)) hn::StoreU(hn::LoadU(d, from + at), d, to + at);
}

/// Writes a copy of kRepeatBytes from `offset` bytes back, which repeats those bytes if they are fewer.
HWY_INLINE void repeat_bytes(size_t offset, uint8_t* to) {
  if (offset > kPatternBytes) {
    HWY_UNROLL(4)
    for (size_t at = 0; at < kRepeatBytes; at += kPatternBytes) move_bytes<kPatternBytes>(to + at - offset, to + at);
    return;
  }
  const hn::ScalableTag<uint8_t> d;
  const auto period = hn::LoadDup128(d, to - offset);
  for (size_t at = 0; at < kRepeatBytes; at += hn::Lanes(d)) {
    hn::StoreU(hn::TableLookupBytes(period, hn::LoadU(d, &kPatterns[offset][at])), d, to + at);
  }
}

}  // namespace tailrace::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
