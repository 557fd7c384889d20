// Literals as arrays, and back.
#pragma once

#include "array/array.h"
#include "tailrace/expr.h"

namespace tailrace {

/// One row of the field's type, nullable only if the literal is null.
/// Throws kInvalidArgument unless the type holds the value exactly; only floats are rounded.
ArrayPtr literal_array(const Literal& literal, const Field& field);

/// The value in a row of an array. Throws kInvalidArgument for a type that has no literals, such as a struct.
Literal literal_at(const Array& array, uint64_t row);
std::vector<Literal> literals_at(const Array& array, const Selection& rows);

}  // namespace tailrace
