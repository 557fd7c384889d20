// Copying decoded rows in any order.
#pragma once

#include <span>

#include "array/column.h"

namespace tailrace {

/// The form to decode `field` to, for gather_rows(). It cannot overflow, and has no views and only ordered
/// dictionaries.
Field gathering_form(Field field);

/// The rows at `positions` of a column in gathering_form(as), in the form of `as`. Positions may repeat.
///
/// Strings with offsets and all other values are copied. Views refer to the source's bytes, and an ordered dictionary
/// is shared. An unordered one gets just the entries in use. Throws Overflow if the rows do not fit the form.
Column gather_rows(const Column& source, std::span<const uint32_t> positions, const Field& as);

}  // namespace tailrace
