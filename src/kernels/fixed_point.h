// Printing a vector of numbers at a time. Integers, decimals and most real doubles are all the same thing here:
// a count of units of 10^-scale, with at most 15 digits.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "kernels/cells.h"

namespace tailrace::kernels {

/// A double holds any number of this many digits exactly, and no two of them round to the same double.
constexpr unsigned kFixedPointDigits = 15;
constexpr uint64_t kFixedPointLimit = 1'000'000'000'000'000;

/// Every output here needs room for the count of values rounded up to a multiple of this.
constexpr size_t kFixedPointLanes = 8;

/// The most text that print_fixed_point() needs for one number.
constexpr size_t kFixedPointBytes = 32;

struct FixedPoint {
  uint64_t greatest;  ///< No count of units has a greater magnitude. Below kFixedPointLimit.
  unsigned scale;     ///< At most kFixedPointDigits.
  /// Zeros at the end of the fraction are dropped down to this many digits, with no lone point.
  unsigned least_fraction;
};

/// Prints into `text`, points a cell at each number, and returns a size that none exceeds.
size_t print_fixed_point(std::span<const int64_t> units, FixedPoint format, char* text, Cell* cells);

/// Turns signed integers of 4, 8, 16 or 32 bytes into units, and returns a bound on their magnitudes. That is under
/// twice the greatest, and at least kFixedPointLimit if one is too large to be units.
uint64_t integers_as_units(const void* values, size_t count, unsigned width, int64_t* units);

/// Chooses a scale for the doubles, and turns into units those that are 0 or at least 10^-5 and that read back from
/// them. Their digits are then the shortest. The rest get 0, and their bits are set in `missed`, a word for each 64.
FixedPoint doubles_as_units(std::span<const double> values, int64_t* units, uint64_t* missed);

}  // namespace tailrace::kernels
