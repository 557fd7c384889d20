// Eight decimal digits in each lane, for kernel source files. Like them, it is included once for each target.
#if defined(TAILRACE_KERNELS_DIGITS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TAILRACE_KERNELS_DIGITS_INL_H
#undef TAILRACE_KERNELS_DIGITS_INL_H
#else
#define TAILRACE_KERNELS_DIGITS_INL_H
#endif

#include <hwy/highway.h>

#include <span>

HWY_BEFORE_NAMESPACE();
namespace tailrace::kernels::HWY_NAMESPACE::digits {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<uint64_t, 8> kWords;
constexpr hn::RebindToSigned<decltype(kWords)> kIntegers;
constexpr hn::RebindToFloat<decltype(kWords)> kDoubles;
constexpr hn::Repartition<uint32_t, decltype(kWords)> kHalves;
constexpr hn::Repartition<uint16_t, decltype(kWords)> kQuarters;
constexpr hn::Repartition<uint8_t, decltype(kWords)> kChars;
constexpr size_t kLanes = hn::MaxLanes(kWords);
using Words = hn::Vec<decltype(kWords)>;
using Doubles = hn::Vec<decltype(kDoubles)>;

HWY_INLINE Words words(uint64_t value) { return hn::Set(kWords, value); }
HWY_INLINE Words each_byte(uint8_t value) { return words(value * 0x0101'0101'0101'0101U); }
HWY_INLINE Doubles doubles(double value) { return hn::Set(kDoubles, value); }

/// Lanes past the end are zero.
template <class Tag, class T>
HWY_INLINE auto load_from(Tag tag, std::span<const T> values, size_t at) {
  const size_t left = values.size() - at;
  return HWY_LIKELY(left >= kLanes) ? hn::LoadU(tag, &values[at]) : hn::LoadN(tag, &values[at], left);
}

/// A whole number below 2^32, in the low half of its lane. In a double from 2^52 up, the last bit is worth 1, so
/// 2^52 + 7 has the bits 0x4330'0000'0000'0007.
HWY_INLINE Words low_half_of(Doubles value) { return hn::BitCast(kWords, value + doubles(0x1p52)); }

/// Divides whole numbers below 2^50, rounding down. The added half keeps the rounded product on the right side of every
/// integer.
HWY_INLINE Doubles quotient(Doubles value, double divisor) {
  return hn::Floor((value + doubles(0.5)) * doubles(1 / divisor));
}

/// Leaves the remainder in `value`, and returns the quotient.
HWY_INLINE Doubles take_multiples(Doubles& value, double divisor) {
  const Doubles multiples = quotient(value, divisor);
  value = hn::NegMulAdd(multiples, doubles(divisor), value);
  return multiples;
}

/// The digits, from 0 to 9, of numbers below 10^8 in the low halves of their lanes. The first is in the lowest byte.
///
///     12345678  ->  1234 5678  ->  12 34 56 78  ->  1 2 3 4 5 6 7 8
///
/// Each round divides every part at once, by a product and a shift: 1234 * 5243 >> 19 is 12, as 5243 / 2^19 is just
/// above a hundredth. Likewise 6554 / 2^16 is just above a tenth.
HWY_INLINE Words digits_of(Words value) {
  const auto times = [](Words a, uint32_t b) { return hn::MulEven(hn::BitCast(kHalves, a), hn::Set(kHalves, b)); };
  const auto quarters = [](uint16_t each) { return hn::Set(kQuarters, each); };
  const Words high = hn::ShiftRight<40>(times(value, 109'951'163));  // A ten-thousandth.
  const auto fours = hn::BitCast(kQuarters, high | hn::ShiftLeft<32>(value - times(high, 10'000)));
  const auto hundreds = hn::ShiftRight<3>(hn::MulHigh(fours, quarters(5243)));
  const auto last_twos = hn::ShiftLeft<16>(hn::BitCast(kHalves, fours - hundreds * quarters(100)));
  const auto twos = hundreds | hn::BitCast(kQuarters, last_twos);
  const auto tens = hn::MulHigh(twos, quarters(6554));
  return hn::BitCast(kWords, tens | hn::ShiftLeft<8>(twos - tens * quarters(10)));
}

/// 1 in each byte that comes before the first digit other than zero.
///
///     digits                   00 00 04 02   The lowest byte is on the left.
///     digits - 1               FF FF 03 02
///     that, and not digits     FF FF 03 00   The top bit of each byte is the answer.
HWY_INLINE Words leading_zeros(Words digits) {
  return hn::ShiftRight<7>(hn::AndNot(digits, digits - words(1))) & each_byte(1);
}

HWY_INLINE Words count_ones(Words bytes) { return hn::SumsOf8(hn::BitCast(kChars, bytes)); }

}  // namespace tailrace::kernels::HWY_NAMESPACE::digits
HWY_AFTER_NAMESPACE();

#endif
