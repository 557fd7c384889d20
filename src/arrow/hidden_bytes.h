#pragma once

#include "array/column.h"

namespace tailrace {

/// Leaves nothing in a column's buffers but the values of its rows, so that the buffers can be written as they are.
///
/// Borrowed buffers may hold more: bytes under a null or under a null parent, and strings outside the rows. Only a
/// buffer that does is copied. The entries of dictionaries are left to the caller. `field` is in its exported form.
void clear_hidden_bytes(Column& column, const Field& field);

}  // namespace tailrace
