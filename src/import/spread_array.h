#pragma once

#include "array/array.h"

namespace tailrace {

/// An array of `size` rows, of which `rows` hold the `values` and all others are null. It is lazy, so a column that few
/// rows have takes memory only for those.
ArrayPtr spread(ArrayPtr values, const Selection& rows, uint64_t size);

}  // namespace tailrace
