#pragma once

#include "array/array.h"

namespace tailrace {

/// Whether a signed integer of `width` bytes can have more digits than the decimal type allows.
bool may_exceed_precision(const Type& type, unsigned width);

/// Whether every one of the unscaled values has at most the type's digits.
bool fit_precision(const Type& type, const std::byte* values, uint64_t count, unsigned width);

/// Copies the unscaled values of `rows` of a decimal array, held at `width` bytes, to `out`. Too many digits are an
/// error in a valid row, and become zero in a null one.
void copy_decimals(const Array& array, const Selection& rows, const std::byte* values, unsigned width, FixedSpan out);

}  // namespace tailrace
