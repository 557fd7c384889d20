// The method is Raffaello Giulietti's Schubfach. Scaled by the right power of ten, the interval of numbers that round
// to a float holds at least one integer and at most one multiple of ten, which leaves four candidates to test.
// Libraries that implement it fix the rule for ties and know no half floats.
#include "values/shortest.h"

#include <algorithm>
#include <array>

#include "values/digits.h"

namespace tailrace {
namespace {

constexpr int kLeastPower = -292;
constexpr int kGreatestPower = 324;

/// An unsigned integer, least significant word first, with room for every power of five that is needed.
using LongInteger = std::array<uint64_t, 16>;

constexpr Uint128 leading_bits(const LongInteger& number) {
  size_t top = number.size() - 1;
  while (number[top] == 0) --top;
  const int shift = std::countl_zero(number[top]);
  return (Uint128{number[top]} << 64 | number[top - 1]) << shift | Uint128{number[top - 2]} >> (64 - shift);
}

/// The leading 128 bits of each power of ten, rounded up. They are those of the same power of five.
constexpr auto kScales = [] {
  constexpr int kGreatestExactPower = 55;
  std::array<Uint128, kGreatestPower - kLeastPower + 1> scales{};
  LongInteger number{0, 0, 1};
  for (int power = 0; power <= kGreatestPower; ++power) {
    scales[power - kLeastPower] = leading_bits(number) + (power > kGreatestExactPower);
    Uint128 carry = 0;
    for (uint64_t& word : number) {
      carry = (carry >> 64) + Uint128{word} * 5;
      word = static_cast<uint64_t>(carry);
    }
  }
  number = {};
  number.back() = 1;
  for (int power = -1; power >= kLeastPower; --power) {
    Uint128 rest = 0;
    for (size_t i = number.size(); i-- > 0; rest %= 5) {
      rest = rest << 64 | number[i];
      number[i] = static_cast<uint64_t>(rest / 5);
    }
    scales[power - kLeastPower] = leading_bits(number) + 1;
  }
  return scales;
}();

/// The integer part of `value` × `scale` / 2^128, made odd if there is a fraction. So it compares with even numbers as
/// the exact product does.
uint64_t scale_to_odd(uint64_t value, Uint128 scale) {
  const Uint128 product = (scale >> 64) * value + (Uint128{static_cast<uint64_t>(scale)} * value >> 64);
  return static_cast<uint64_t>(product >> 64) | (static_cast<uint64_t>(product) > 1);
}

ShortestDecimal without_trailing_zeros(ShortestDecimal number) {
  if (number.digits % 10 != 0) return number;
  for (; number.digits % 10'000 == 0; number.exponent += 4) number.digits /= 10'000;
  for (; number.digits % 10 == 0; ++number.exponent) number.digits /= 10;
  return number;
}

template <unsigned kExponentBits, unsigned kFractionBits>
ShortestDecimal shortest(uint64_t bits, Tie tie) {
  constexpr int kBias = (1 << (kExponentBits - 1)) - 1 + kFractionBits;
  const uint64_t fraction = bits & low_bits(kFractionBits);
  const auto stored_exponent = static_cast<int>(bits >> kFractionBits & low_bits(kExponentBits));
  const uint64_t significand = fraction | uint64_t{stored_exponent != 0} << kFractionBits;
  if (significand == 0) return {0, 0};
  const int binary_exponent = std::max(stored_exponent, 1) - kBias;

  // The float below a power of two is half as far away as the one above.
  const bool lopsided = fraction == 0 && stored_exponent > 1;
  // The constants are log10(2), log10(4/3) and log2(10) in fixed point.
  const int exponent = (binary_exponent * 1'262'611 - (lopsided ? 524'031 : 0)) >> 22;
  const int shift = binary_exponent + (-exponent * 1'741'647 >> 19) + 1;
  const Uint128 scale = kScales[-exponent - kLeastPower];

  // All three are in quarters. The ends of the interval round to the float only if it is even.
  const uint64_t open = significand & 1;
  const uint64_t lowest = scale_to_odd((4 * significand - 2 + lopsided) << shift, scale) + open;
  const uint64_t value = scale_to_odd(4 * significand << shift, scale);
  const uint64_t highest = scale_to_odd((4 * significand + 2) << shift, scale) - open;

  const uint64_t units = value / 4;
  const uint64_t half_way = 4 * units + 2;
  const bool nearer_above = value + (tie == Tie::kLarger ? 1 : units & 1) > half_way;
  const bool round_up = (4 * units < lowest) | (nearer_above & (4 * units + 4 <= highest));

  const uint64_t tens = units / 10;
  const bool ten_below = lowest <= 40 * tens;
  const bool ten_above = 40 * tens + 40 <= highest;
  // Chosen without a branch, since real data takes either about as often.
  const bool shorter = (tens != 0) & (ten_below | ten_above);
  const uint64_t candidates[] = {units + round_up, tens + ten_above};
  return without_trailing_zeros({candidates[shorter], exponent + shorter});
}

}  // namespace

ShortestDecimal shortest_double(double value, Tie tie) { return shortest<11, 52>(std::bit_cast<uint64_t>(value), tie); }
ShortestDecimal shortest_float(float value) { return shortest<8, 23>(std::bit_cast<uint32_t>(value), Tie::kEven); }
ShortestDecimal shortest_half(uint16_t bits) { return shortest<5, 10>(bits, Tie::kEven); }

char* print_positional(char* out, ShortestDecimal number) {
  const unsigned count = digit_count(number.digits);
  if (number.exponent >= 0) return std::fill_n(print_digits(out, number.digits, count), number.exponent, '0');

  const unsigned places = -number.exponent;
  if (places >= count) {
    out = std::copy_n("0.", 2, out);
    return print_digits(std::fill_n(out, places - count, '0'), number.digits, count);
  }
  out = print_digits(out, number.digits / kPowersOfTen[places], count - places);
  *out++ = '.';
  return print_digits(out, number.digits % kPowersOfTen[places], places);
}

}  // namespace tailrace
