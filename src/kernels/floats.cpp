#include "kernels/floats.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/floats.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tailrace::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <class Float>
void scale_integers(void* values, size_t count, Float up, Float down) {
  const hn::ScalableTag<Float> d;
  const hn::RebindToSigned<decltype(d)> di;
  auto* integers = static_cast<hn::TFromD<decltype(di)>*>(values);
  const size_t lanes = hn::Lanes(d);
  size_t i = 0;
  for (; i + lanes <= count; i += lanes) {
    const auto scaled = hn::ConvertTo(d, hn::LoadU(di, integers + i)) * hn::Set(d, up) * hn::Set(d, down);
    hn::StoreU(hn::BitCast(di, scaled), di, integers + i);
  }
  for (; i < count; ++i) {
    integers[i] = hwy::BitCastScalar<hn::TFromD<decltype(di)>>(static_cast<Float>(integers[i]) * up * down);
  }
}

template <class U>
void join_high_bits(U* HWY_RESTRICT values, size_t count, const uint16_t* HWY_RESTRICT high, unsigned shift) {
  for (size_t i = 0; i < count; ++i) values[i] |= U{high[i]} << shift;
}

void look_up_eight(uint16_t* codes, size_t count, const uint16_t* table) {
  const hn::ScalableTag<uint16_t> d;
  const auto entries = hn::LoadDup128(d, table);
  size_t i = 0;
  for (; i + hn::Lanes(d) <= count; i += hn::Lanes(d)) {
    // Entry c is the bytes 2c and 2c + 1.
    const auto bytes = (hn::LoadU(d, codes + i) & hn::Set(d, 7)) * hn::Set(d, 0x0202) + hn::Set(d, 0x0100);
    hn::StoreU(hn::TableLookupBytes(entries, bytes), d, codes + i);
  }
  for (; i < count; ++i) codes[i] = table[codes[i] % 8];
}

}  // namespace tailrace::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "kernels/call.h"

namespace tailrace::kernels {

void decode_alp(void* values, size_t count, unsigned width, unsigned exponent, unsigned factor) {
  static constexpr float kUp32[] = {1e0F, 1e1F, 1e2F, 1e3F, 1e4F, 1e5F, 1e6F, 1e7F, 1e8F, 1e9F, 1e10F};
  static constexpr float kDown32[] = {1e0F, 1e-1F, 1e-2F, 1e-3F, 1e-4F, 1e-5F, 1e-6F, 1e-7F, 1e-8F, 1e-9F, 1e-10F};
  static constexpr double kUp64[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8, 1e9,
                                     1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18};
  static constexpr double kDown64[] = {1e0,   1e-1,  1e-2,  1e-3,  1e-4,  1e-5,  1e-6,  1e-7,  1e-8, 1e-9,
                                       1e-10, 1e-11, 1e-12, 1e-13, 1e-14, 1e-15, 1e-16, 1e-17, 1e-18};
  if (width == 4) return TAILRACE_CALL(scale_integers<float>, values, count, kUp32[factor], kDown32[exponent]);
  TAILRACE_CALL(scale_integers<double>, values, count, kUp64[factor], kDown64[exponent]);
}

void join_high_bits(void* values, size_t count, unsigned width, const uint16_t* high, unsigned shift) {
  if (width == 4) return TAILRACE_CALL(join_high_bits<uint32_t>, static_cast<uint32_t*>(values), count, high, shift);
  TAILRACE_CALL(join_high_bits<uint64_t>, static_cast<uint64_t*>(values), count, high, shift);
}

void look_up_eight(uint16_t* codes, size_t count, const uint16_t (&table)[8]) {
  TAILRACE_CALL(look_up_eight, codes, count, table);
}

}  // namespace tailrace::kernels
#endif
