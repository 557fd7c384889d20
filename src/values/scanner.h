// What the parsers of numbers and times are made of.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/ascii.h"
#include "values/digits.h"

namespace tailrace {

/// Takes the parts of a value from the front of its text.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  bool at_end() const { return rest_.empty(); }
  std::string_view rest() const { return rest_; }

  /// Takes it if the text goes on with it.
  bool take(char expected) { return take_bytes(rest_.starts_with(expected) ? 1 : 0); }
  bool take(std::string_view expected) { return take_bytes(rest_.starts_with(expected) ? expected.size() : 0); }

  bool take_ignoring_case(std::string_view expected) {
    return ascii::equal_ignoring_case(rest_.substr(0, expected.size()), expected) && take_bytes(expected.size());
  }

  void skip_spaces() { take_bytes(std::min(rest_.find_first_not_of(' '), rest_.size())); }

  /// Takes a "+" or a "-", and returns 1 or -1; or 0 if there is neither.
  int take_sign() {
    if (take('-')) return -1;
    return take('+') ? 1 : 0;
  }

  /// Takes as many digits as there are, up to `most`.
  std::string_view take_digits(size_t most = SIZE_MAX) {
    size_t count = 0;
    while (count < std::min(most, rest_.size()) && ascii::is_digit(rest_[count])) ++count;
    const std::string_view digits = rest_.substr(0, count);
    take_bytes(count);
    return digits;
  }

  /// Takes up to `most` digits, and gives nothing if there are fewer than `least`. The number sticks at 10^17.
  std::optional<int64_t> take_number(size_t least, size_t most) {
    const std::string_view digits = take_digits(most);
    if (digits.size() < least) return std::nullopt;
    uint64_t number = 0;
    for (const char digit : digits) number = std::min(10 * number + (digit - '0'), kPowersOfTen[17]);
    return number;
  }

 private:
  bool take_bytes(size_t count) {
    rest_.remove_prefix(count);
    return count != 0;
  }

  std::string_view rest_;
};

/// The digits after a point in units of 10^-`places`, dropping any further ones.
inline int64_t fraction_in_places(std::string_view digits, size_t places) {
  int64_t units = 0;
  for (size_t i = 0; i < places; ++i) units = 10 * units + (i < digits.size() ? digits[i] - '0' : 0);
  return units;
}

}  // namespace tailrace
