// Values for the rows that have none.
#pragma once

#include "base/bitmap.h"

namespace tailrace {

/// Gives each row that is clear in `keep` the value of the last row before it that is set; those at the start get the
/// first such value. So what a null row happened to hold reaches no file, widens no range and ends no run.
/// At least one row is set. `width` is 1, 2, 4 or a multiple of 8.
void fill_gaps(void* values, unsigned width, BitView keep);

/// The same on a copy. If `keep` has no bytes, the values themselves.
Buffer with_gaps_filled(const Buffer& values, unsigned width, BitView keep);

}  // namespace tailrace
