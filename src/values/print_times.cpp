#include <algorithm>

#include "values/calendar.h"
#include "values/digits.h"
#include "values/print.h"

namespace tailrace {
namespace {

/// Three numbers below 100 as "12:34:56", with the given separator. All three are split into digits at once:
/// 103 / 2^10 is just above a tenth, so 34 * 103 >> 10 is 3, and each number has three bytes to be multiplied in.
uint64_t three_pairs(uint64_t first, uint64_t second, uint64_t third, uint64_t separator) {
  const uint64_t pairs = first | second << 24 | third << 48;
  const uint64_t tens = (pairs * 103 >> 10) & 0x000f'0000'0f00'000f;
  return tens | (pairs - 10 * tens) << 8 | 0x3030'0030'3000'3030 | separator << 16 | separator << 40;
}

char* print_clock(char* out, uint32_t second_of_day) {
  store(out, three_pairs(second_of_day / 3600, second_of_day / 60 % 60, second_of_day % 60, ':'));
  return out + 8;
}

char* print_fraction(char* out, uint32_t nanoseconds) {
  if (nanoseconds == 0) return out;
  *out = '.';
  print_digits(out + 1, nanoseconds, 9);
  return out + 4 + (nanoseconds % 1'000'000 != 0 ? 3 : 0) + (nanoseconds % 1000 != 0 ? 3 : 0);
}

char* print_date_and_clock(char* out, int64_t seconds) {
  const auto [days, second_of_day] = floor_divide(seconds, kSecondsPerDay);
  out = print_date(out, days);
  *out++ = 'T';
  return print_clock(out, second_of_day);
}

/// The length of a span of time, whichever its sign.
struct Span {
  uint64_t seconds;
  uint32_t nanoseconds;

  Span(int64_t ticks, TimeUnit unit) {
    const uint64_t per_second = ticks_per_second(unit);
    seconds = magnitude_of(ticks) / per_second;
    nanoseconds = magnitude_of(ticks) % per_second * (kNanosPerSecond / per_second);
  }
};

char* print_seconds(char* out, Span span) {
  out = print_fraction(print_unsigned(out, span.seconds), span.nanoseconds);
  *out++ = 'S';
  return out;
}

}  // namespace

char* print_date(char* out, int64_t days) {
  const CivilDate date = civil_from_days(days);
  const uint64_t year = magnitude_of(date.year);
  if (date.year < 0 || date.year > 9999) {
    *out++ = date.year < 0 ? '-' : '+';
    out = print_digits(out, year / 100, std::max(digit_count(year / 100), 2U));
  } else {
    *out++ = static_cast<char>('0' + year / 1000);
    *out++ = static_cast<char>('0' + year / 100 % 10);
  }
  store(out, three_pairs(year % 100, date.month, date.day, '-'));
  return out + 8;
}

char* print_time(char* out, int64_t ticks, TimeUnit unit) {
  constexpr uint64_t kHundredHours = 100 * 3600;
  const Span span(ticks, unit);
  out = print_if(out, '-', ticks < 0);
  if (span.seconds >= kHundredHours) out = print_unsigned(out, span.seconds / kHundredHours);
  return print_fraction(print_clock(out, span.seconds % kHundredHours), span.nanoseconds);
}

char* print_timestamp(char* out, int64_t ticks, TimeUnit unit) {
  const auto [seconds, nanoseconds] = split_seconds(ticks, unit);
  return print_fraction(print_date_and_clock(out, seconds), nanoseconds);
}

char* print_utc_timestamp(char* out, int64_t ticks, TimeUnit unit) {
  return std::copy_n("Z", 1, print_timestamp(out, ticks, unit));
}

char* print_millisecond_timestamp(char* out, int64_t seconds, unsigned millisecond) {
  out = print_date_and_clock(out, seconds);
  *out++ = '.';
  return print_digits(out, millisecond, 3);
}

char* print_duration(char* out, int64_t ticks, TimeUnit unit) {
  return print_seconds(std::copy_n("PT", 2, print_if(out, '-', ticks < 0)), Span(ticks, unit));
}

char* print_interval(char* out, int32_t months, int32_t days, int64_t nanoseconds) {
  *out++ = 'P';
  if (months != 0) out = std::copy_n("M", 1, print_signed(out, months));
  if (days != 0) out = std::copy_n("D", 1, print_signed(out, days));
  if (nanoseconds == 0 && (months != 0 || days != 0)) return out;
  *out++ = 'T';
  return print_seconds(print_if(out, '-', nanoseconds < 0), Span(nanoseconds, TimeUnit::kNano));
}

}  // namespace tailrace
