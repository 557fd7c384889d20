#include "kernels/floats.h"

#include <algorithm>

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

template <class Float>
void round_to_integers(const void* values, size_t count, const Float* up, const Float* down, unsigned exponent,
                       unsigned factor, void* out, uint64_t* exact) {
  const hn::ScalableTag<Float> d;
  const hn::RebindToSigned<decltype(d)> di;
  const auto* floats = static_cast<const Float*>(values);
  auto* integers = static_cast<hn::TFromD<decltype(di)>*>(out);
  // CPUs disagree on converting what no integer can hold.
  const auto limit = hn::Set(d, static_cast<Float>(uint64_t{1} << (8 * sizeof(Float) - 2)));
  const auto exponent_up = hn::Set(d, up[exponent]);
  const auto exponent_down = hn::Set(d, down[exponent]);
  const auto factor_up = hn::Set(d, up[factor]);
  const auto factor_down = hn::Set(d, down[factor]);
  for (size_t begin = 0; begin < count; begin += 64) {
    uint64_t word = 0;
    for (size_t i = begin; i < std::min(count, begin + 64); i += hn::Lanes(d)) {
      const auto value = hn::LoadN(d, floats + i, count - i);
      const auto scaled = hn::Round(value * exponent_up * factor_down);
      const auto integer = hn::ConvertInRangeTo(di, hn::IfThenElseZero(hn::Abs(scaled) < limit, scaled));
      const auto decoded = hn::ConvertTo(d, integer) * factor_up * exponent_down;
      hn::StoreU(integer, di, integers + i);
      word |= hn::BitsFromMask(di, hn::BitCast(di, decoded) == hn::BitCast(di, value)) << (i - begin);
    }
    *exact++ = word;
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
namespace {

constexpr float kUp32[] = {1e0F, 1e1F, 1e2F, 1e3F, 1e4F, 1e5F, 1e6F, 1e7F, 1e8F, 1e9F, 1e10F};
constexpr float kDown32[] = {1e0F, 1e-1F, 1e-2F, 1e-3F, 1e-4F, 1e-5F, 1e-6F, 1e-7F, 1e-8F, 1e-9F, 1e-10F};
constexpr double kUp64[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8, 1e9,
                            1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18};
constexpr double kDown64[] = {1e0,   1e-1,  1e-2,  1e-3,  1e-4,  1e-5,  1e-6,  1e-7,  1e-8, 1e-9,
                              1e-10, 1e-11, 1e-12, 1e-13, 1e-14, 1e-15, 1e-16, 1e-17, 1e-18};

}  // namespace

void decode_alp(void* values, size_t count, unsigned width, unsigned exponent, unsigned factor) {
  if (width == 4) return TAILRACE_CALL(scale_integers<float>, values, count, kUp32[factor], kDown32[exponent]);
  TAILRACE_CALL(scale_integers<double>, values, count, kUp64[factor], kDown64[exponent]);
}

void encode_alp(const void* values, size_t count, unsigned width, unsigned exponent, unsigned factor, void* integers,
                uint64_t* exact) {
  if (width == 4) {
    return TAILRACE_CALL(round_to_integers<float>, values, count, kUp32, kDown32, exponent, factor, integers, exact);
  }
  TAILRACE_CALL(round_to_integers<double>, values, count, kUp64, kDown64, exponent, factor, integers, exact);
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
