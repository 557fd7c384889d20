// The proleptic Gregorian calendar, with a year 0. Days count from 1970-01-01.
#pragma once

#include <cstdint>

#include "types/type.h"

namespace tailrace {

constexpr int64_t kSecondsPerDay = 86'400;
constexpr int64_t kNanosPerSecond = 1'000'000'000;

constexpr int64_t ticks_per_day(TimeUnit unit) {
  return unit == TimeUnit::kDay ? 1 : kSecondsPerDay * ticks_per_second(unit);
}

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

/// Seconds, rounded down, and nanoseconds. Each case divides by a constant, which is several times faster.
constexpr FloorDivision split_seconds(int64_t ticks, TimeUnit unit) {
  const auto split = [ticks](int64_t per_second) -> FloorDivision {
    const auto [seconds, rest] = floor_divide(ticks, per_second);
    return {seconds, rest * (kNanosPerSecond / per_second)};
  };
  switch (unit) {
    case TimeUnit::kNano: return split(1'000'000'000);
    case TimeUnit::kMicro: return split(1'000'000);
    case TimeUnit::kMilli: return split(1000);
    case TimeUnit::kSecond: return {ticks, 0};
    default: return {ticks * kSecondsPerDay, 0};
  }
}

}  // namespace tailrace
