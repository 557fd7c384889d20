// Printing a vector of dates or timestamps at a time.
#pragma once

#include <cstdint>
#include <span>

#include "kernels/cells.h"

namespace tailrace::kernels {

/// The outputs need room for the count of values rounded up to a multiple of kDateTimeLanes, and a slot for each.
constexpr size_t kDateTimeLanes = 8;

struct DateTimeFormat {
  enum class Detail : uint8_t {
    kDate,          ///< 2031-07-04
    kMilliseconds,  ///< 2031-07-04T09:08:07.000
    kExact,         ///< With as few of 0, 3, 6 or 9 digits after the seconds as hold the value.
  };

  int64_t ticks_per_day;  ///< Divides the nanoseconds of a day.
  Detail detail;
  bool quoted;
  bool utc;  ///< Adds a "Z".

  size_t slot_bytes() const { return detail == Detail::kDate ? 16 : 32; }
};

/// Prints ticks since 1970 into `text`, and points a cell at each. Gives up, and returns false, unless all lie in the
/// years 0 to 9999.
bool print_datetimes(std::span<const int64_t> ticks, DateTimeFormat format, char* text, Cell* cells);

}  // namespace tailrace::kernels
