#include "text/cube/values.h"

#include <cmath>

#include "values/calendar.h"
#include "values/print.h"
#include "values/scanner.h"
#include "values/shortest.h"

namespace tailrace::text {
namespace {

// The ends of Cube's calendar.
constexpr int64_t kFirstYear = -262'143;
constexpr int64_t kLastYear = 262'142;
constexpr int64_t kFirstSecond = -8'334'601'228'800;
constexpr int64_t kLastSecond = 8'210'266'876'799;

struct DateTime {
  CivilDate date;
  int64_t hour = 0;
  int64_t minute = 0;
  int64_t second = 0;  // May be 60, in any minute.
  int64_t millisecond = 0;
};

/// The bytes of the Unicode white space at the front of `text`, or 0.
size_t space_at(std::string_view text) {
  if (text.empty()) return 0;
  if (static_cast<unsigned char>(text[0]) < 0x80) return ascii::is_space(text[0]);
  const std::string_view three = text.substr(0, 3);
  if (three >= "\u2000" && three <= "\u200a") return 3;
  for (const std::string_view space :
       {"\u0085", "\u00a0", "\u1680", "\u2028", "\u2029", "\u202f", "\u205f", "\u3000"}) {
    if (text.starts_with(space)) return space.size();
  }
  return 0;
}

bool take_space(Scanner& text) { return text.take(text.rest().substr(0, space_at(text.rest()))); }

void skip_spaces(Scanner& text) {
  while (take_space(text)) continue;
}

bool take_zone_sign(Scanner& text) { return text.take_sign() != 0 || text.take("\u2212"); }

bool take_two_digits(Scanner& text, int64_t greatest) { return text.take_number(2, 2).value_or(100) <= greatest; }

/// One or two digits, after any white space.
template <class T>
bool take_part(Scanner& text, T& part) {
  skip_spaces(text);
  const auto number = text.take_number(1, 2);
  part = static_cast<T>(number.value_or(0));
  return number.has_value();
}

bool take_date(Scanner& text, CivilDate& date) {
  skip_spaces(text);
  const int sign = text.take_sign();
  const auto year = text.take_number(1, sign != 0 ? SIZE_MAX : 4);
  if (!year) return false;
  date.year = sign < 0 ? -*year : *year;
  return text.take('-') && take_part(text, date.month) && text.take('-') && take_part(text, date.day) &&
         date.year >= kFirstYear && date.year <= kLastYear && is_valid(date);
}

bool take_clock(Scanner& text, DateTime& datetime) {
  return take_part(text, datetime.hour) && text.take(':') && take_part(text, datetime.minute) && text.take(':') &&
         take_part(text, datetime.second) && datetime.hour <= 23 && datetime.minute <= 59 && datetime.second <= 60;
}

bool take_fraction(Scanner& text, DateTime& datetime) {
  if (!text.take('.')) return true;
  const std::string_view digits = text.take_digits();
  datetime.millisecond = fraction_in_places(digits, 3);
  return !digits.empty();
}

/// Whether `text` starts as `shape` does, in which a 0 stands for any digit and a ? for any byte.
bool starts_like(std::string_view text, std::string_view shape) {
  const auto fits = [](char c, char wanted) {
    return wanted == '0' ? ascii::is_digit(c) : wanted == '?' || c == wanted;
  };
  return std::ranges::equal(text.substr(0, shape.size()), shape, fits);
}

bool is_rfc3339_zone(Scanner text) {
  const bool found = text.take('Z') || text.take('z') ||
                     (take_zone_sign(text) && take_two_digits(text, 23) && text.take(':') && take_two_digits(text, 59));
  return found && text.at_end();
}

/// One word of any kind, or an offset that has white space inside.
bool is_loose_zone(Scanner text) {
  skip_spaces(text);
  std::string_view word = text.rest();
  while (!word.empty() && space_at(word) == 0) word.remove_prefix(1);
  if (word.empty()) return true;
  if (!take_zone_sign(text) || !take_two_digits(text, 99)) return false;
  while (text.take(':') || take_space(text)) continue;
  return take_two_digits(text, 59) && text.at_end();
}

/// Any zone is dropped, not applied.
std::optional<DateTime> read_datetime(std::string_view whole) {
  Scanner text(whole);
  DateTime datetime{};
  if (!take_date(text, datetime.date)) return std::nullopt;
  const bool upper_t = text.take('T');
  const bool any_t = upper_t || text.take('t');
  if (!take_clock(text, datetime)) return std::nullopt;
  if (upper_t && text.at_end()) return datetime;
  if (!take_fraction(text, datetime)) return std::nullopt;
  const bool matches = any_t ? starts_like(whole, "0000-00-00?00:00:00") && is_rfc3339_zone(text) : is_loose_zone(text);
  return matches ? std::optional(datetime) : std::nullopt;
}

/// The usual case, which no rule rewrites, told from a few bytes.
bool is_in_output_form(std::string_view text) {
  return text.size() == 23 && text[4] == '-' && text[7] == '-' && text[10] == 'T' && text[19] == '.' &&
         ascii::is_digit(text[22]);
}

}  // namespace

char* print_cube_double(char* out, double value) {
  if (std::isnan(value)) return std::copy_n("NaN", 3, out);
  out = print_if(out, '-', std::signbit(value));
  return std::isinf(value) ? std::copy_n("inf", 3, out) : print_positional(out, shortest_double(value, Tie::kLarger));
}

char* print_cube_decimal(char* out, const Int256& unscaled, int scale) {
  char* end = print_decimal(out, unscaled, scale);
  if (scale == 0) return end;
  while (end[-1] == '0') --end;
  return end[-1] == '.' ? end - 1 : end;
}

char* print_cube_datetime(char* out, int64_t ticks, TimeUnit unit) {
  const auto [seconds, nanoseconds] = split_seconds(ticks, unit);
  if (seconds < kFirstSecond || seconds > kLastSecond) return std::copy_n("null", 4, out);
  *out++ = '"';
  out = print_millisecond_timestamp(out, seconds, nanoseconds / 1'000'000);
  *out++ = '"';
  return out;
}

char* print_cube_time_text(char* out, std::string_view text) {
  const std::optional<DateTime> datetime = is_in_output_form(text) ? std::nullopt : read_datetime(text);
  if (!datetime) return std::ranges::copy(text, out).out;
  const int64_t minutes = (days_from_civil(datetime->date) * 24 + datetime->hour) * 60 + datetime->minute;
  out = print_millisecond_timestamp(out, 60 * minutes + std::min<int64_t>(datetime->second, 59), datetime->millisecond);
  if (datetime->second == 60) std::copy_n("60", 2, out - std::string_view("59.000").size());
  return out;
}

}  // namespace tailrace::text
