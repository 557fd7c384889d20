#include "values/calendar.h"

// Both conversions count years from 1 March, so that a leap day is the last of its year.
namespace tailrace {
namespace {

constexpr int64_t kDaysPerEra = 146'097;      // 400 years, after which the calendar repeats.
constexpr int64_t kDaysToEpoch = 719'468;     // From 0000-03-01 to 1970-01-01.
constexpr uint32_t kDaysPerFourYears = 1461;  // With their leap day.

}  // namespace

bool is_valid(CivilDate date) {
  constexpr unsigned kDays[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
  if (date.month < 1 || date.month > 12 || date.day < 1) return false;
  const bool leap = date.year % 4 == 0 && (date.year % 100 != 0 || date.year % 400 == 0);
  return date.day <= kDays[date.month - 1] + (leap && date.month == 2);
}

int64_t days_from_civil(CivilDate date) {
  const bool before_march = date.month < 3;
  const auto [era, year] = floor_divide(date.year - before_march, 400);
  const unsigned months = before_march ? date.month + 9 : date.month - 3;
  const unsigned day_of_year = (153 * months + 2) / 5 + date.day - 1;  // Any five months have 153 days.
  return era * kDaysPerEra + year * 365 + year / 4 - year / 100 + day_of_year - kDaysToEpoch;
}

CivilDate civil_from_days(int64_t days) {
  // Starting this many eras early keeps every division unsigned. In quarter days, centuries are all equally long, and
  // so are the years of a century.
  constexpr int64_t kEarlierEras = int64_t{1} << 30;
  const uint64_t quarter_days = 4 * static_cast<uint64_t>(days + kDaysToEpoch + kEarlierEras * kDaysPerEra) + 3;
  const auto century = static_cast<int64_t>(quarter_days / kDaysPerEra);
  const uint32_t in_century = static_cast<uint32_t>(quarter_days % kDaysPerEra) | 3;
  const uint32_t day_of_year = in_century % kDaysPerFourYears / 4;
  const uint32_t months = (5 * day_of_year + 2) / 153;
  const bool next_year = months >= 10;
  return {.year = 100 * century + in_century / kDaysPerFourYears + next_year - 400 * kEarlierEras,
          .month = months + 3 - 12 * next_year,
          .day = day_of_year - (153 * months + 2) / 5 + 1};
}

}  // namespace tailrace
