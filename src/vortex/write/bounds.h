// From the least and greatest values of some rows to the bounds that a file may hold.
#pragma once

#include <span>

#include "array/column.h"
#include "types/statistics.h"

namespace tailrace::vortex {

/// Booleans, numbers, decimals, dates, times and strings. Not UUIDs, whose bounds would have to be lists.
bool has_stored_bounds(const Type& type);

struct Bound {
  Scalar value;  ///< Unknown if there are no values, or if none that can be stored bounds them.
  bool is_exact = true;
};

/// `min` and `max` are from summarize(). A long string is cut, and for an upper bound then raised. A date or time that
/// no calendar has is left out, because other readers refuse it.
Bound lower_bound_for(const Scalar& min, const Type& type);
Bound upper_bound_for(const Scalar& max, const Type& type);

/// The scalars as a column in the form of `field`, null where they are unknown.
Column column_of_scalars(std::span<const Scalar> scalars, const Field& field);

}  // namespace tailrace::vortex
