// Printing decimals that have too many digits for kernels/fixed_point.h.
#pragma once

#include <cstddef>

#include "kernels/cells.h"

namespace tailrace::kernels {

constexpr size_t kWideDecimalBlock = 128;

struct WideDecimals {
  unsigned width;           ///< 16 or 32 bytes.
  unsigned scale;           ///< Below digits().
  unsigned least_fraction;  ///< Zeros at the end of the fraction are dropped down to this many digits.

  /// A bound on the digits of any value.
  constexpr unsigned digits() const { return width * 5 / 2; }

  /// The room that print_wide_decimals() needs.
  constexpr size_t text_bytes(size_t count) const { return (count + 1) * (digits() + 2); }
};

/// Prints up to kWideDecimalBlock values end to end, points a cell at each, and returns the end.
char* print_wide_decimals(const void* values, size_t count, WideDecimals format, char* out, Cell* cells);

}  // namespace tailrace::kernels
