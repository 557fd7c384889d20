// One value from text. Each function takes the whole text, trims nothing, and gives nothing if it is no such value.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/int256.h"

namespace tailrace {

/// An optional sign and decimal digits, within the type's range. Leading zeros are allowed.
std::optional<int64_t> parse_int64(std::string_view text);
std::optional<uint64_t> parse_uint64(std::string_view text);

/// What DecimalText takes, correctly rounded, or "nan", "inf" or "infinity" in any case and with an optional sign.
/// A magnitude beyond the type's range becomes infinity or zero.
std::optional<double> parse_double(std::string_view text);
std::optional<float> parse_float(std::string_view text);

/// An exact number of any size, such as "-12.50", ".5", "7." or "1E+30". It borrows its text.
class DecimalText {
 public:
  static std::optional<DecimalText> parse(std::string_view text);

  /// Digits before the point, without leading zeros: 2 for "012.50", 0 for "0.05", and 31 for "1E+30".
  int64_t integer_digits() const;

  /// Digits after the point as written, with trailing zeros: 2 for "12.50", 3 for "1e-3", and 0 for "1E+30".
  int64_t scale() const;

  struct Scaled {
    Int256 floor;  ///< Sticks at 10^76 or its negative, which no decimal reaches; it is then not exact.
    bool exact;
  };

  /// The number times 10^scale, rounded down.
  Scaled at_scale(int scale) const;

 private:
  int64_t significant_digits() const;

  bool negative_ = false;
  std::string_view whole_;  // Without leading zeros.
  std::string_view fraction_;
  int64_t exponent_ = 0;
};

/// "YYYY-MM-DD" as days since 1970. Months and days may have one digit; a year with a sign may have up to seven.
std::optional<int64_t> parse_date(std::string_view text);

struct ParsedTime {
  int64_t nanoseconds;       ///< Since midnight.
  unsigned fraction_digits;  ///< As written, from 0 to 9.
};

/// "HH:MM", "HH:MM:SS", or that with a fraction. Digits past the ninth must be zeros. The hour may have one digit.
std::optional<ParsedTime> parse_time(std::string_view text);

struct ParsedTimestamp {
  int64_t seconds;           ///< Since 1970, with any offset applied.
  int64_t nanoseconds;       ///< From 0 to 999,999,999.
  unsigned fraction_digits;  ///< As written, from 0 to 9.
  bool has_time;             ///< False for a date alone.
  bool has_offset;
};

/// A date; then optionally "T" or a space and a time; then optionally, after at most one space, "Z", "UTC", or a sign
/// and "HH", "HHMM" or "HH:MM".
std::optional<ParsedTimestamp> parse_timestamp(std::string_view text);

}  // namespace tailrace
