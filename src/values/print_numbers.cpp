#include <algorithm>
#include <cmath>

#include "values/digits.h"
#include "values/print.h"
#include "values/shortest.h"

namespace tailrace {
namespace {

char* print_scientific(char* out, ShortestDecimal number, int places) {
  out = print_positional(out, {number.digits, -places});
  *out++ = 'e';
  return print_signed(out, number.exponent + places);
}

/// `find_shortest()` is called only for a finite value.
template <class FindShortest>
char* print_any_float(char* out, double value, FindShortest find_shortest) {
  if (std::isnan(value)) return std::copy_n("NaN", 3, out);
  out = print_if(out, '-', std::signbit(value));
  if (std::isinf(value)) return std::copy_n("Infinity", 8, out);

  const ShortestDecimal number = find_shortest();
  const int places = static_cast<int>(digit_count(number.digits)) - 1;
  const int magnitude = number.exponent + places;
  if (magnitude < -5 || magnitude >= 16) return print_scientific(out, number, places);
  out = print_positional(out, number);
  // A whole number keeps a point, so that readers which guess types see a float.
  return number.exponent >= 0 ? std::copy_n(".0", 2, out) : out;
}

/// The bits are taken as unsigned.
char* print_magnitude(char* out, Int256 magnitude) {
  if ((magnitude.words[1] | magnitude.words[2] | magnitude.words[3]) == 0) {
    return print_unsigned(out, magnitude.words[0]);
  }
  const uint64_t last_digits = magnitude.divide_unsigned(kPowersOfTen[19]);
  return print_digits(print_magnitude(out, magnitude), last_digits, 19);
}

}  // namespace

char* print_unsigned(char* out, uint64_t value) { return print_digits(out, value, digit_count(value)); }

char* print_signed(char* out, int64_t value) {
  return print_unsigned(print_if(out, '-', value < 0), magnitude_of(value));
}

char* print_double(char* out, double value) {
  return print_any_float(out, value, [=] { return shortest_double(value); });
}

char* print_float(char* out, float value) {
  return print_any_float(out, value, [=] { return shortest_float(value); });
}

char* print_half(char* out, uint16_t bits) {
  return print_any_float(out, half_to_float(bits), [=] { return shortest_half(bits); });
}

char* print_decimal(char* out, const Int256& unscaled, int scale) {
  out = print_if(out, '-', unscaled.is_negative());
  char* end = print_magnitude(out, unscaled.is_negative() ? -unscaled : unscaled);
  if (scale <= 0) return unscaled == Int256() ? end : std::fill_n(end, -scale, '0');

  if (end - out > scale) {
    std::copy_backward(end - scale, end, end + 1);
    end[-scale] = '.';
    return end + 1;
  }
  char* padded_end = out + 2 + scale;
  std::fill(out, std::copy_backward(out, end, padded_end), '0');
  out[1] = '.';
  return padded_end;
}

char* print_uuid(char* out, const std::byte* bytes) {
  constexpr char kHexDigits[] = "0123456789abcdef";
  for (size_t i = 0; i < 16; ++i) {
    out = print_if(out, '-', i == 4 || i == 6 || i == 8 || i == 10);
    *out++ = kHexDigits[std::to_integer<size_t>(bytes[i]) / 16];
    *out++ = kHexDigits[std::to_integer<size_t>(bytes[i]) % 16];
  }
  return out;
}

}  // namespace tailrace
