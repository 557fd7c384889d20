#include "kernels/value_statistics.h"

#include <limits>
#include <type_traits>

#include "base/numbers.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/value_statistics.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tailrace::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <class U>
void mark_run_ends(const U* values, size_t count, uint64_t* words) {
  const hn::ScalableTag<U> d;
  for (; count > 64; count -= 64, values += 64) {
    uint64_t word = 0;
    HWY_UNROLL(8)
    for (size_t i = 0; i < 64; i += hn::Lanes(d)) {
      word |= hn::BitsFromMask(d, hn::LoadU(d, values + i) != hn::LoadU(d, values + i + 1)) << i;
    }
    *words++ = word;
  }
  *words = uint64_t{1} << (count - 1);
  for (size_t i = 0; i + 1 < count; ++i) *words |= uint64_t{values[i] != values[i + 1]} << i;
}

template <class Signed>
FloatExtremes find_float_extremes(const Signed* values, size_t count, Signed infinity) {
  constexpr Signed kLeast = std::numeric_limits<Signed>::min();
  constexpr Signed kMagnitude = std::numeric_limits<Signed>::max();
  // Flipping a negative float's magnitude orders the bits as integers, and flipping it again undoes that.
  //   half float   -2.0     -1.0     -0.0     0.0      1.0
  //   bits         0xC000   0xBC00   0x8000   0x0000   0x3C00
  //   flipped      -16385   -15361   -1       0        15360
  const auto flip = [](Signed bits) {
    return static_cast<Signed>(bits ^ (bits >> (8 * sizeof(bits) - 1) & kMagnitude));
  };
  Signed min = kMagnitude;
  Signed max = kLeast;
  uint64_t nan_count = 0;
  for (size_t i = 0; i < count; ++i) {
    const Signed nan = (values[i] & kMagnitude) > infinity ? -1 : 0;
    const Signed key = flip(values[i]) & ~nan;
    const Signed low = key | (kMagnitude & nan);
    const Signed high = key | (kLeast & nan);
    min = low < min ? low : min;
    max = high > max ? high : max;
    nan_count += nan & 1;
  }
  using U = std::make_unsigned_t<Signed>;
  return {static_cast<U>(flip(min)), static_cast<U>(flip(max)), nan_count};
}

}  // namespace tailrace::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "kernels/call.h"

namespace tailrace::kernels {

void mark_run_ends(const void* values, size_t count, unsigned width, uint64_t* words) {
  visit_unsigned(width,
                 [&]<class U>() { TAILRACE_CALL(mark_run_ends<U>, static_cast<const U*>(values), count, words); });
}

FloatExtremes find_float_extremes(const void* values, size_t count, unsigned width) {
  if (width == 2) {
    return TAILRACE_CALL(find_float_extremes<int16_t>, static_cast<const int16_t*>(values), count, 0x7C00);
  }
  if (width == 4) {
    return TAILRACE_CALL(find_float_extremes<int32_t>, static_cast<const int32_t*>(values), count, 0x7F800000);
  }
  return TAILRACE_CALL(find_float_extremes<int64_t>, static_cast<const int64_t*>(values), count, 0x7FF0000000000000);
}

}  // namespace tailrace::kernels
#endif
