#include "values/parse.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <charconv>

#include "values/calendar.h"
#include "values/scanner.h"

namespace tailrace {
namespace {

constexpr int64_t kMaxDecimalDigits = 76;

std::string_view without_leading_zeros(std::string_view digits) {
  return digits.substr(std::min(digits.find_first_not_of('0'), digits.size()));
}

/// std::from_chars takes no plus sign.
std::string_view without_plus(std::string_view text) {
  return text.starts_with('+') && !text.starts_with("+-") ? text.substr(1) : text;
}

template <class T>
std::optional<T> parse_integer(std::string_view text) {
  text = without_plus(text);
  T value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

/// Not by std::from_chars, which macOS has for floats only since release 26. Out of range, this gives infinity or zero.
template <class T>
std::optional<T> parse_floating(std::string_view text) {
  text = without_plus(text);
  T value = 0;
  const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), value);
  const bool nan_with_payload = text.ends_with(')');
  if (error == std::errc::invalid_argument || end != text.data() + text.size() || nan_with_payload) return std::nullopt;
  return value;
}

std::optional<int64_t> take_date(Scanner& text) {
  const int sign = text.take_sign();
  const auto year = text.take_number(4, sign != 0 ? 7 : 4);
  if (!year || !text.take('-')) return std::nullopt;
  const auto month = text.take_number(1, 2);
  if (!month || !text.take('-')) return std::nullopt;
  const auto day = text.take_number(1, 2);
  if (!day) return std::nullopt;
  const CivilDate date{sign < 0 ? -*year : *year, static_cast<unsigned>(*month), static_cast<unsigned>(*day)};
  if (!is_valid(date)) return std::nullopt;
  return days_from_civil(date);
}

std::optional<ParsedTime> take_time(Scanner& text) {
  const auto hour = text.take_number(1, 2);
  if (!hour || *hour > 23 || !text.take(':')) return std::nullopt;
  const auto minute = text.take_number(2, 2);
  if (!minute || *minute > 59) return std::nullopt;
  ParsedTime time{.nanoseconds = (*hour * 60 + *minute) * 60 * kNanosPerSecond, .fraction_digits = 0};
  if (!text.take(':')) return time;

  const auto second = text.take_number(2, 2);
  if (!second || *second > 59) return std::nullopt;
  time.nanoseconds += *second * kNanosPerSecond;
  if (!text.take('.')) return time;

  const std::string_view fraction = text.take_digits(9);
  if (fraction.empty() || !without_leading_zeros(text.take_digits()).empty()) return std::nullopt;
  time.nanoseconds += fraction_in_places(fraction, 9);
  time.fraction_digits = fraction.size();
  return time;
}

/// Seconds ahead of UTC.
std::optional<int64_t> take_offset(Scanner& text) {
  text.take(' ');
  if (text.take('Z') || text.take('z') || text.take("UTC")) return 0;
  const int sign = text.take_sign();
  const auto hours = text.take_number(2, 2);
  if (sign == 0 || !hours || *hours > 23) return std::nullopt;
  if (text.at_end()) return sign * *hours * 3600;
  text.take(':');
  const auto minutes = text.take_number(2, 2);
  if (!minutes || *minutes > 59) return std::nullopt;
  return sign * (*hours * 60 + *minutes) * 60;
}

template <class Take>
auto parse_whole(std::string_view text, Take take) {
  Scanner scanner(text);
  const auto value = take(scanner);
  return scanner.at_end() ? value : std::nullopt;
}

std::optional<ParsedTimestamp> take_timestamp(Scanner& text) {
  const auto days = take_date(text);
  if (!days) return std::nullopt;
  ParsedTimestamp datetime{.seconds = *days * kSecondsPerDay};
  if (!text.take('T') && !text.take(' ') && !text.take('t')) return datetime;

  const auto time = take_time(text);
  if (!time) return std::nullopt;
  datetime.seconds += time->nanoseconds / kNanosPerSecond;
  datetime.nanoseconds = time->nanoseconds % kNanosPerSecond;
  datetime.fraction_digits = time->fraction_digits;
  datetime.has_time = true;
  if (text.at_end()) return datetime;

  const auto offset = take_offset(text);
  if (!offset) return std::nullopt;
  datetime.seconds -= *offset;
  datetime.has_offset = true;
  return datetime;
}

/// `number` followed by `digits`.
Int256 append_digits(Int256 number, std::string_view digits) {
  for (Scanner scanner(digits); !scanner.at_end();) {
    const size_t count = std::min<size_t>(scanner.rest().size(), 17);
    number = number * Int256(kPowersOfTen[count]) + Int256(*scanner.take_number(count, count));
  }
  return number;
}

}  // namespace

std::optional<int64_t> parse_int64(std::string_view text) { return parse_integer<int64_t>(text); }

std::optional<uint64_t> parse_uint64(std::string_view text) {
  if (text.starts_with('-')) return parse_int64(text) == 0 ? std::optional<uint64_t>(0) : std::nullopt;
  return parse_integer<uint64_t>(text);
}

std::optional<double> parse_double(std::string_view text) { return parse_floating<double>(text); }
std::optional<float> parse_float(std::string_view text) { return parse_floating<float>(text); }

std::optional<DecimalText> DecimalText::parse(std::string_view text) {
  Scanner scanner(text);
  DecimalText number;
  number.negative_ = scanner.take_sign() < 0;
  const std::string_view whole = scanner.take_digits();
  if (scanner.take('.')) number.fraction_ = scanner.take_digits();
  if (whole.empty() && number.fraction_.empty()) return std::nullopt;
  number.whole_ = without_leading_zeros(whole);
  if (scanner.take('e') || scanner.take('E')) {
    const bool downward = scanner.take_sign() < 0;
    const auto exponent = scanner.take_number(1, SIZE_MAX);
    if (!exponent) return std::nullopt;
    number.exponent_ = downward ? -*exponent : *exponent;
  }
  if (!scanner.at_end()) return std::nullopt;
  return number;
}

int64_t DecimalText::integer_digits() const {
  const int64_t significant = significant_digits();
  return significant == 0 ? 0 : std::max<int64_t>(0, significant - std::ssize(fraction_) + exponent_);
}

int64_t DecimalText::scale() const { return std::max<int64_t>(0, std::ssize(fraction_) - exponent_); }

int64_t DecimalText::significant_digits() const {
  return std::ssize(whole_) + std::ssize(whole_.empty() ? without_leading_zeros(fraction_) : fraction_);
}

DecimalText::Scaled DecimalText::at_scale(int scale) const {
  const int64_t significant = significant_digits();
  if (significant == 0) return {Int256(), true};
  const int64_t added_zeros = exponent_ + scale - std::ssize(fraction_);  // Negative where digits are dropped.
  if (significant + added_zeros > kMaxDecimalDigits) {
    const Int256& beyond = Int256::power_of_ten(kMaxDecimalDigits);
    return {negative_ ? -beyond : beyond, false};
  }

  int64_t to_keep = std::max<int64_t>(0, std::ssize(whole_) + std::ssize(fraction_) + added_zeros);
  Int256 magnitude;
  bool exact = true;
  for (const std::string_view digits : {whole_, fraction_}) {
    const int64_t kept = std::min<int64_t>(to_keep, std::ssize(digits));
    magnitude = append_digits(magnitude, digits.substr(0, kept));
    exact = exact && without_leading_zeros(digits.substr(kept)).empty();
    to_keep -= kept;
  }
  if (added_zeros > 0) magnitude = magnitude * Int256::power_of_ten(added_zeros);
  if (!negative_) return {magnitude, exact};
  return {-magnitude - Int256(exact ? 0 : 1), exact};
}

std::optional<int64_t> parse_date(std::string_view text) { return parse_whole(text, take_date); }
std::optional<ParsedTime> parse_time(std::string_view text) { return parse_whole(text, take_time); }
std::optional<ParsedTimestamp> parse_timestamp(std::string_view text) { return parse_whole(text, take_timestamp); }

}  // namespace tailrace
