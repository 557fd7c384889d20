#include "kernels/fixed_point.h"

#include <algorithm>

#include "base/numbers.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/fixed_point.cpp"
#include <hwy/foreach_target.h>  // Includes this file again for each target.
#include <hwy/highway.h>

#include "kernels/digits-inl.h"

// Each number has a slot, in which the point is at a fixed place: the whole part is aligned to its left, and the
// fraction to its right. So no byte is ever shifted; a cell only says where the text starts and ends.
//
//   -12.5   | - - - - - - 1 2 | . 5 0 0 0 0 0 0 |      Leading zeros become minus signs, and the cell of a negative
//                       ^-------------^                number takes in one of them.
//
// A lane makes one word of eight characters. Each part is one word if all numbers allow that, and otherwise two.
HWY_BEFORE_NAMESPACE();
namespace tailrace::kernels::HWY_NAMESPACE {
using namespace digits;

static_assert(kFixedPointLanes % kLanes == 0);

constexpr double kPowers[] = {1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
constexpr unsigned kOneWordDigits = 7;  // The eighth character is the sign, or the point.

/// Up to and including the last digit other than zero.
HWY_INLINE Words length_without_trailing_zeros(Words digits) {
  return words(8) - count_ones(leading_zeros(hn::ReverseLaneBytes(digits)));
}

/// The whole part or the fraction. With one word, only `last` is used.
struct Part {
  Words first;
  Words last;
  Words size;
};

HWY_INLINE Words with_signs(Words digits, Words zeros) {
  return (digits | each_byte('0')) - (zeros + zeros + zeros);  // '-' is three below '0'.
}

HWY_INLINE Part short_whole_part(Words value) {
  const Words digits = digits_of(value);
  const Words zeros = leading_zeros(digits | words(uint64_t{1} << 56));  // The last digit always counts.
  return {words(0), with_signs(digits, zeros), words(8) - count_ones(zeros)};
}

template <size_t kPartWords>
HWY_INLINE Part whole_part(Doubles value) {
  if constexpr (kPartWords == 1) return short_whole_part(low_half_of(value));
  const Words first = digits_of(low_half_of(take_multiples(value, 1e8)));
  const Words last = digits_of(low_half_of(value));
  const Words first_zeros = leading_zeros(first);
  const Words last_zeros = hn::IfThenElseZero(first == words(0), leading_zeros(last | words(uint64_t{1} << 56)));
  return {with_signs(first, first_zeros), with_signs(last, last_zeros),
          words(16) - count_ones(first_zeros + last_zeros)};
}

/// `value` has been scaled to fill the words but for a leading zero, which becomes the point.
template <size_t kPartWords>
HWY_INLINE Part fraction_part(Doubles value) {
  const Words point_and_zeros = each_byte('0') - words('0' - '.');
  if constexpr (kPartWords == 1) {
    const Words digits = digits_of(low_half_of(value));
    return {words(0), digits | point_and_zeros, length_without_trailing_zeros(digits)};
  }
  const Words first = digits_of(low_half_of(take_multiples(value, 1e8)));
  const Words last = digits_of(low_half_of(value));
  const auto ends_early = last == words(0);
  const Words size = length_without_trailing_zeros(hn::IfThenElse(ends_early, first, last));
  return {first | point_and_zeros, last | each_byte('0'), size + hn::IfThenZeroElse(ends_early, words(8))};
}

template <size_t kPartWords, bool kHasFraction>
size_t print_in_slots(std::span<const int64_t> units, FixedPoint format, char* text, Cell* cells) {
  constexpr size_t kPartBytes = 8 * kPartWords;
  constexpr size_t kSlotBytes = kHasFraction ? 2 * kPartBytes : kPartBytes;
  const Words least_fraction_size = words(format.least_fraction == 0 ? 0 : 1 + format.least_fraction);
  const Doubles to_fill_part = doubles(kPowers[kPartBytes - 1 - format.scale]);
  Words points = hn::Iota(kWords, 0) * words(kSlotBytes) + words(reinterpret_cast<uintptr_t>(text) + kPartBytes);

  for (size_t i = 0; i < units.size(); i += kLanes, points = points + words(kLanes * kSlotBytes)) {
    auto* slots = reinterpret_cast<uint64_t*>(text + i * kSlotBytes);
    const auto number = load_from(kIntegers, units, i);
    Words whole_size = words(0);
    Words fraction_size = words(0);
    if constexpr (kHasFraction) {
      Doubles rest = hn::ConvertTo(kDoubles, hn::Abs(number));
      const Part whole = whole_part<kPartWords>(take_multiples(rest, kPowers[format.scale]));
      const Part fraction = fraction_part<kPartWords>(rest * to_fill_part);
      if constexpr (kPartWords == 1) hn::StoreInterleaved2(whole.last, fraction.last, kWords, slots);
      if constexpr (kPartWords == 2) {
        hn::StoreInterleaved4(whole.first, whole.last, fraction.first, fraction.last, kWords, slots);
      }
      whole_size = whole.size;
      fraction_size = hn::Max(fraction.size, least_fraction_size);
    } else if constexpr (kPartWords == 1) {
      const Part whole = short_whole_part(hn::BitCast(kWords, hn::Abs(number)));
      hn::StoreU(whole.last, kWords, slots);
      whole_size = whole.size;
    } else {
      const Part whole = whole_part<2>(hn::ConvertTo(kDoubles, hn::Abs(number)));
      hn::StoreInterleaved2(whole.first, whole.last, kWords, slots);
      whole_size = whole.size;
    }
    const Words signed_size = whole_size + hn::ShiftRight<63>(hn::BitCast(kWords, number));
    hn::StoreInterleaved2(points - signed_size, signed_size + fraction_size, kWords,
                          reinterpret_cast<uint64_t*>(cells + i));
  }
  return kSlotBytes;
}

size_t print_fixed_point(std::span<const int64_t> units, FixedPoint format, char* text, Cell* cells) {
  const bool one_word = format.scale <= kOneWordDigits && format.greatest < kPowers[kOneWordDigits + format.scale];
  if (format.scale == 0 && format.least_fraction == 0) {
    return (one_word ? print_in_slots<1, false> : print_in_slots<2, false>)(units, format, text, cells);
  }
  return (one_word ? print_in_slots<1, true> : print_in_slots<2, true>)(units, format, text, cells);
}

/// A plain loop, which the compiler vectorises. A value is `kParts` of T, the least significant first.
/// The magnitudes are joined by OR, which is under twice their greatest (5 | 9 is 13), because AVX2 has no maximum of
/// 64-bit lanes.
template <class T, size_t kParts>
uint64_t narrow_to_units(const T* HWY_RESTRICT values, size_t count, int64_t* HWY_RESTRICT units) {
  uint64_t bound = 0;
  uint64_t lost_bits = 0;
  for (size_t i = 0; i < count; ++i) {
    const int64_t value = values[kParts * i];
    const uint64_t sign = value >> 63;
    for (size_t part = 1; part < kParts; ++part) lost_bits |= values[kParts * i + part] ^ sign;
    bound |= (value ^ sign) - sign;
    units[i] = value;
  }
  return lost_bits != 0 ? kFixedPointLimit : bound;
}

uint64_t integers_as_units(const void* values, size_t count, unsigned width, int64_t* units) {
  const auto* parts = static_cast<const int64_t*>(values);
  switch (width) {
    case 4: return narrow_to_units<int32_t, 1>(static_cast<const int32_t*>(values), count, units);
    case 8: return narrow_to_units<int64_t, 1>(parts, count, units);
    case 16: return narrow_to_units<int64_t, 2>(parts, count, units);
    default: return narrow_to_units<int64_t, 4>(parts, count, units);
  }
}

/// Digits before the point in the largest value that has few enough, but no fewer than fill one word.
unsigned whole_digits_of(std::span<const double> values) {
  Doubles greatest = doubles(0);
  for (size_t i = 0; i < values.size(); i += kLanes) {
    const Doubles magnitude = hn::Abs(load_from(kDoubles, values, i));
    greatest = hn::Max(greatest, hn::IfThenElseZero(magnitude < doubles(kFixedPointLimit), magnitude));
  }
  return std::upper_bound(kPowers + kOneWordDigits, std::end(kPowers), hn::ReduceMax(kDoubles, greatest)) - kPowers;
}

FixedPoint doubles_as_units(std::span<const double> values, int64_t* units, uint64_t* missed) {
  const unsigned whole_digits = whole_digits_of(values);
  const unsigned scale = std::min(kOneWordDigits, kFixedPointDigits - whole_digits);
  const double limit = kPowers[whole_digits + scale];
  const Doubles factor = doubles(kPowers[scale]);

  std::fill_n(missed, ceil_div(values.size(), 64), 0);
  for (size_t i = 0; i < values.size(); i += kLanes) {
    const Doubles value = load_from(kDoubles, values, i);
    const Doubles scaled = hn::Round(value * factor);
    // Division rounds as a parser does, so this proves that the digits read back.
    const auto exact = hn::And(scaled / factor == value, hn::Abs(scaled) < doubles(limit));
    const auto zero = hn::RebindMask(kDoubles, hn::BitCast(kWords, value) == words(0));  // Units have no minus zero.
    const auto fits = hn::And(exact, hn::Or(zero, hn::Abs(value) >= doubles(1e-5)));
    hn::StoreU(hn::ConvertInRangeTo(kIntegers, hn::IfThenElseZero(fits, scaled)), kIntegers, units + i);
    missed[i / 64] |= hn::BitsFromMask(kDoubles, hn::Not(fits)) << (i % 64);
  }
  return {.greatest = static_cast<uint64_t>(limit) - 1, .scale = scale, .least_fraction = 0};
}

}  // namespace tailrace::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "kernels/call.h"

namespace tailrace::kernels {

size_t print_fixed_point(std::span<const int64_t> units, FixedPoint format, char* text, Cell* cells) {
  return TAILRACE_CALL(print_fixed_point, units, format, text, cells);
}

uint64_t integers_as_units(const void* values, size_t count, unsigned width, int64_t* units) {
  return TAILRACE_CALL(integers_as_units, values, count, width, units);
}

FixedPoint doubles_as_units(std::span<const double> values, int64_t* units, uint64_t* missed) {
  return TAILRACE_CALL(doubles_as_units, values, units, missed);
}

}  // namespace tailrace::kernels
#endif
