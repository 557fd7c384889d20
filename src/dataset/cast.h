// A column's values as another type.
#pragma once

#include <string>

#include "array/array.h"
#include "types/statistics.h"

namespace tailrace {

/// Whether cast() takes the pair of types. The fields of structs match by name, and a nullable one may be missing.
bool can_cast(const Type& from, const Type& to);

/// The values of `array` as another type: one that can_cast() allows, or one from widen(). It is lazy.
///
/// A value that the type cannot hold is kInvalidArgument once it is read, with `place` in front of the message.
/// Nothing is rounded but a fraction that becomes a float. Text is read as filters read it, and written as CSV spells
/// it.
ArrayPtr cast(ArrayPtr array, const TypePtr& to, const std::string& place);

/// The same array under a type that is not nullable. A null is kInvalidArgument once it is read.
ArrayPtr without_nulls(ArrayPtr array, std::string place);

/// What the statistics of a column say of its values once they are cast.
Statistics cast_statistics(Statistics known, const Type& from, const Type& to);

}  // namespace tailrace
