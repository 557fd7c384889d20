// Numbers in text: how people spell them, and which type holds all that a column has.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "types/type.h"

namespace tailrace {

/// Any number of this many digits comes back from a double unchanged.
constexpr int64_t kDoubleDigits = 15;

/// Takes the thousands separators out of a number whose decimal `mark` is '.' or ',', and makes that a point: both
/// "1,234.5" and "1.234,5" become "1234.5", in `scratch`. Gives nothing if the separators are not three digits apart.
std::optional<std::string_view> respell_number(std::string_view text, char mark, std::string& scratch);

/// Like "2310009E13" or "1234e56". Programs put only one digit before the point of a number with an exponent.
bool may_be_hash(std::string_view text);

/// Like "192.168.100.200".
bool may_be_address(std::string_view text);

/// Like "101,102,103": groups of three digits, none of which starts with a zero.
bool may_be_list_of_ids(std::string_view text);

/// What a column's numbers need of its type.
class SeenNumbers {
 public:
  /// Takes what parse_double() does, and returns false for any other text.
  bool add(std::string_view text);

  /// The quick way for the commonest case: takes only an integer of at most 15 digits that is plainly spelt.
  bool add_small_integer(std::string_view text);

  /// Rules out every type of number.
  void add_code() { has_code_ = true; }

  void merge(const SeenNumbers& other);

  bool has_digits() const { return has_digits_; }
  bool has_code() const { return has_code_; }
  bool fits_double() const { return fits_double_; }
  bool has_fraction() const { return scale_ > 0; }

  /// The first of int64, uint64, double and decimal that changes no value. Null if none does, as for "00501".
  TypePtr type() const;

 private:
  bool has_digits_ = false;
  bool has_real_ = false;        // With a point or an exponent.
  bool has_non_finite_ = false;  // NaN or an infinity.
  bool has_code_ = false;        // Digits that are no quantity: a postcode with a leading zero, or a phone number.
  bool has_negative_ = false;
  bool fits_int64_ = true;
  bool fits_uint64_ = true;  // But for the sign.
  bool fits_double_ = true;
  int64_t integer_digits_ = 0;
  int64_t scale_ = 0;
};

}  // namespace tailrace
