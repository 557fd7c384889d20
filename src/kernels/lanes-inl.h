// Operations across the lanes of one vector, for kernel source files. Like them, it is included once for each target.
#if defined(TAILRACE_KERNELS_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TAILRACE_KERNELS_LANES_INL_H
#undef TAILRACE_KERNELS_LANES_INL_H
#else
#define TAILRACE_KERNELS_LANES_INL_H
#endif

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tailrace::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Each lane plus all those before it.
template <class D>
HWY_INLINE hn::Vec<D> running_sums(D d, hn::Vec<D> values) {
  const size_t lanes = hn::Lanes(d);
  HWY_UNROLL(4)
  for (size_t distance = 1; distance < lanes; distance *= 2) {
    values = values + hn::SlideUpLanes(d, values, distance);
  }
  return values;
}

template <class D>
HWY_INLINE hn::Vec<D> broadcast_last(D d, hn::Vec<D> values) {
  return hn::BroadcastLane<hn::MaxLanes(d) - 1>(values);
}

#if HWY_TARGET == HWY_AVX3_DL
/// Moves the bytes whose bit is set to the front. Highway's form zeroes the rest, which makes AMD's CPUs wait for
/// whatever the register held before.
HWY_INLINE hn::Vec512<uint8_t> compress_bytes(hn::Vec512<uint8_t> bytes, uint64_t kept) {
  return {_mm512_mask_compress_epi8(bytes.raw, kept, bytes.raw)};
}
#endif

}  // namespace tailrace::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
