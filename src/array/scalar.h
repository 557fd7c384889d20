#pragma once

#include "array/column.h"
#include "types/statistics.h"

namespace tailrace {

/// Whether the type's values can be a Scalar.
bool has_order(const Type& type);

/// A row of a column that has the form of `field` and is no dictionary. A null, a NaN and a value of a type that has no
/// order, such as a list, are unknown.
Scalar scalar_at(const Column& column, uint64_t row, const Field& field);

}  // namespace tailrace
