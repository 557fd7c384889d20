// The proleptic Gregorian calendar, with a year 0. Days count from 1970-01-01.
#pragma once

#include <cstdint>

namespace tailrace {

constexpr int64_t kSecondsPerDay = 86'400;
constexpr int64_t kNanosPerSecond = 1'000'000'000;

struct CivilDate {
  int64_t year;
  unsigned month;  ///< From 1.
  unsigned day;    ///< From 1.

  friend bool operator==(const CivilDate&, const CivilDate&) = default;
};

/// Whether the month has that day.
bool is_valid(CivilDate date);

/// For a valid date whose year has at most 15 digits.
int64_t days_from_civil(CivilDate date);

/// For any day that 64 bits of seconds can reach.
CivilDate civil_from_days(int64_t days);

struct FloorDivision {
  int64_t quotient;
  int64_t remainder;  ///< Never negative.
};

/// Splits ticks into larger units and the rest, also before 1970. `divisor` is positive.
constexpr FloorDivision floor_divide(int64_t value, int64_t divisor) {
  const int64_t remainder = value % divisor;
  return {value / divisor - (remainder < 0), remainder < 0 ? remainder + divisor : remainder};
}

}  // namespace tailrace
