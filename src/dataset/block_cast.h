// The common casts, a block of values at a time.
#pragma once

#include "array/builder.h"

namespace tailrace {

/// Appends the values of at most kBlockRows rows as the type `to`, just as cast() defines them. Rows whose bit is clear
/// in `valid`, which may have no bytes, are ignored.
///
/// Returns false, having appended nothing, if it has no loop for the pair of types or if any value is unusual. The
/// caller then goes value by value, which knows every case and has the words for an error.
bool try_cast_block(const Array& source, const Selection& rows, BitView valid, const Type& to, Builder& out);

}  // namespace tailrace
