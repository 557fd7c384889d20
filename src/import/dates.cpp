// strptime is of no use here: it follows the locale, drops fractions of a second, and takes "26" for the year 26.
#include "import/dates.h"

#include <algorithm>
#include <span>

#include "base/ascii.h"
#include "base/error.h"
#include "values/calendar.h"
#include "values/scanner.h"

namespace tailrace {
namespace {

constexpr std::string_view kDirectives = "YymdbBHIMSfpz%";

constexpr std::string_view kMonths[] = {"January", "February", "March",     "April",   "May",      "June",
                                        "July",    "August",   "September", "October", "November", "December"};

constexpr std::string_view kDayFirstFormats[] = {"%d/%m/%Y", "%d-%m-%Y"};
constexpr std::string_view kMonthFirstFormats[] = {"%m/%d/%Y", "%m-%d-%Y"};
constexpr std::string_view kUnambiguousFormats[] = {"%d.%m.%Y", "%Y/%m/%d", "%Y.%m.%d",  "%Y-%m-%d",
                                                    "%d %b %Y", "%d-%b-%Y", "%b %d, %Y", "%b %d %Y"};
constexpr std::string_view kShortYearFormats[] = {"%d/%m/%y", "%m/%d/%y", "%d-%b-%y"};
constexpr std::string_view kTimeFormats[] = {" %H:%M:%S",    " %H:%M",       " %I:%M:%S %p",    " %I:%M %p",
                                             " %H:%M:%S.%f", " %H:%M:%S %z", " %H:%M:%S.%f %z", "T%H:%M:%S"};

/// Takes the parts of a timestamp from the front of a text.
class DateReader {
 public:
  explicit DateReader(std::string_view text) : text_(text) {}

  bool take(std::string_view format) {
    for (size_t i = 0; i < format.size(); ++i) {
      if (format[i] == ' ') {
        text_.skip_spaces();
      } else if (format[i] != '%') {
        if (!take_word(format.substr(i, 1))) return false;
      } else {
        // With nothing between them, as in "%Y%m%d", numbers must have all their digits.
        const bool is_packed = (i >= 2 && format[i - 2] == '%') || format.substr(i + 2).starts_with('%');
        if (!take_directive(format[++i], is_packed ? 2 : 1)) return false;
      }
    }
    return true;
  }

  bool at_end() const { return text_.at_end(); }
  bool has_time() const { return has_time_; }

  std::optional<ParsedTimestamp> result() const {
    const CivilDate date{year_, month_, day_};
    if (!is_valid(date) || hour_ > 23 || minute_ > 59 || second_ > 59) return std::nullopt;
    const int64_t time = (hour_ + (is_afternoon_ && hour_ < 12 ? 12 : 0)) * 3600 + minute_ * 60 + second_;
    const int64_t seconds = days_from_civil(date) * kSecondsPerDay + time - offset_.value_or(0);
    return ParsedTimestamp{seconds, nanoseconds_, fraction_digits_, has_time_, offset_.has_value()};
  }

 private:
  bool take_directive(char directive, size_t min_digits) {
    switch (directive) {
      case 'Y': return take_number(4, 4, year_);
      case 'y': return take_short_year();
      case 'm': return take_number(min_digits, 2, month_);
      case 'd': return take_number(min_digits, 2, day_);
      case 'b':
      case 'B': return take_month_name();
      case 'H': return take_hour(min_digits);
      case 'I': return take_clock_hour(min_digits);
      case 'M': return take_number(2, 2, minute_);
      case 'S': return take_number(2, 2, second_);
      case 'f': return take_fraction();
      case 'p': return take_half_of_day();
      case 'z': return take_offset();
      default: return take_word("%");
    }
  }

  bool take_number(size_t min_digits, size_t max_digits, unsigned& value) {
    const std::optional<int64_t> number = text_.take_number(min_digits, max_digits);
    value = number.value_or(0);
    return number.has_value();
  }

  bool take_word(std::string_view word) { return text_.take_ignoring_case(word); }

  bool take_short_year() {
    if (!take_number(2, 2, year_)) return false;
    year_ += year_ < 69 ? 2000 : 1900;  // As POSIX has it.
    return true;
  }

  bool take_month_name() {
    const auto matches = [&](std::string_view name) { return take_word(name) || take_word(name.substr(0, 3)); };
    month_ = std::ranges::find_if(kMonths, matches) - kMonths + 1;
    return month_ <= 12;
  }

  bool take_hour(size_t min_digits) {
    has_time_ = true;
    return take_number(min_digits, 2, hour_);
  }

  bool take_clock_hour(size_t min_digits) {
    if (!take_hour(min_digits) || hour_ > 12) return false;
    hour_ %= 12;
    return true;
  }

  bool take_half_of_day() {
    is_afternoon_ = take_word("PM");
    return is_afternoon_ || take_word("AM");
  }

  bool take_fraction() {
    const std::string_view digits = text_.take_digits(9);
    fraction_digits_ = digits.size();
    nanoseconds_ = fraction_in_places(digits, 9);
    return !digits.empty();
  }

  bool take_offset() {
    offset_ = 0;
    if (take_word("Z") || take_word("UTC")) return true;
    const int sign = text_.take_sign();
    unsigned hours = 0;
    unsigned minutes = 0;
    if (sign == 0 || !take_number(2, 2, hours)) return false;
    take_word(":");
    if (!take_number(2, 2, minutes) || hours > 23 || minutes > 59) return false;
    offset_ = sign * 60 * static_cast<int64_t>(hours * 60 + minutes);
    return true;
  }

  Scanner text_;
  unsigned year_ = 1970;
  unsigned month_ = 1;
  unsigned day_ = 1;
  unsigned hour_ = 0;
  unsigned minute_ = 0;
  unsigned second_ = 0;
  unsigned nanoseconds_ = 0;
  unsigned fraction_digits_ = 0;
  bool is_afternoon_ = false;
  bool has_time_ = false;
  std::optional<int64_t> offset_;  // In seconds.
};

std::optional<ParsedTimestamp> read_as_any(std::string_view text, std::span<const std::string_view> formats) {
  for (const std::string_view format : formats) {
    DateReader date(text);
    if (!date.take(format)) continue;
    if (date.at_end()) {
      if (const auto found = date.result()) return found;
    } else if (!date.has_time()) {
      for (const std::string_view time_format : kTimeFormats) {
        DateReader timestamp = date;
        if (timestamp.take(time_format) && timestamp.at_end() && timestamp.result()) return timestamp.result();
      }
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<ParsedTimestamp> read_date(std::string_view text, DateOrder order, std::string_view date_format) {
  if (!date_format.empty()) {
    if (const auto found = read_as_any(text, {&date_format, 1})) return found;
  }
  if (const auto found = parse_timestamp(text)) return found;
  if (!date_format.empty()) return std::nullopt;
  if (const auto found = read_as_any(text, order == DateOrder::kDayFirst ? kDayFirstFormats : kMonthFirstFormats)) {
    return found;
  }
  return read_as_any(text, kUnambiguousFormats);
}

std::optional<ParsedTimestamp> read_epoch(std::string_view text) {
  constexpr int kMostDigits = 18;
  constexpr int kNanoDigits = 9;
  const std::optional<DecimalText> number = DecimalText::parse(text);
  if (!number || number->integer_digits() > kMostDigits || number->scale() > kNanoDigits) return std::nullopt;
  const Int256 seconds = number->at_scale(0).floor;
  const Int256 nanoseconds = number->at_scale(kNanoDigits).floor - seconds * Int256(kNanosPerSecond);
  return ParsedTimestamp{.seconds = static_cast<int64_t>(seconds.low()),
                         .nanoseconds = static_cast<int64_t>(nanoseconds.low()),
                         .fraction_digits = static_cast<unsigned>(number->scale()),
                         .has_time = true};
}

bool is_packed_date(std::string_view text) {
  constexpr std::string_view kPacked[] = {"%Y%m%d", "%Y%m%d%H%M%S"};
  return (text.starts_with("19") || text.starts_with("20")) && read_as_any(text, kPacked);
}

std::string_view short_year_format(std::string_view text) {
  constexpr std::string_view kDotted = "%d.%m.%y";
  const bool is_padded = text.size() >= 8 && text[2] == '.' && text[5] == '.';  // Unlike a version, such as 1.2.10.
  if (is_padded && read_as_any(text, {&kDotted, 1})) return kDotted;
  for (const std::string_view& format : kShortYearFormats) {
    if (read_as_any(text, {&format, 1})) return format;
  }
  return {};
}

bool loses_offset(std::string_view text, const ParsedTimestamp& datetime, const Type& type) {
  if (!datetime.has_offset || !type.zone.empty()) return false;
  // The offset is the first sign after the time of day.
  const size_t sign = text.find_first_of("+-", std::min(text.find(':'), text.size()));
  if (sign == text.npos) return false;
  const std::string_view offset = text.substr(sign + 1, text.find(' ', sign) - sign - 1);
  return offset.find_first_not_of("0:") != offset.npos;
}

void check_date_format(std::string_view date_format) {
  if (is_epoch_format(date_format)) return;
  for (size_t at = date_format.find('%'); at != date_format.npos; at = date_format.find('%', at + 2)) {
    if (at + 1 == date_format.size() || kDirectives.find(date_format[at + 1]) == kDirectives.npos) {
      fail(ErrorCode::kInvalidArgument, "date_format has \"{}\", but knows only % followed by one of {}, or %s alone",
           date_format.substr(at, 2), kDirectives);
    }
  }
  if (!date_format.empty() && date_format.find("%Y") == date_format.npos &&
      date_format.find("%y") == date_format.npos) {
    fail(ErrorCode::kInvalidArgument, "date_format needs a year, as in \"%d/%m/%Y\"");
  }
}

}  // namespace tailrace
