// Printing numbers that have too many digits for kernels/fixed_point.h.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/numbers.h"
#include "kernels/cells.h"

namespace tailrace::kernels {

constexpr size_t kWideDecimalBlock = 128;

struct WideDecimals {
  unsigned width;           ///< 8, 16 or 32 bytes.
  unsigned scale;           ///< Below digits().
  unsigned least_fraction;  ///< Zeros at the end of the fraction are dropped down to this many digits.
  bool is_signed = true;

  /// A bound on the digits of any value.
  constexpr unsigned digits() const { return round_up(width * 5 / 2, 8); }

  /// The room that print_wide_decimals() needs.
  constexpr size_t text_bytes(size_t count) const { return (count + 1) * (digits() + 2); }
};

/// Prints up to kWideDecimalBlock values end to end, points a cell at each, and returns the end.
char* print_wide_decimals(const void* values, size_t count, WideDecimals format, char* out, Cell* cells);

/// The same for values of eight bytes that each have a scale of their own, and keep all its digits.
char* print_with_scales(std::span<const int64_t> values, const uint8_t* scales, char* out, Cell* cells);

}  // namespace tailrace::kernels
