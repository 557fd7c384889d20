// The one scheme that only timestamps have.
#pragma once

#include "compress/numbers.h"

namespace tailrace {

/// The node of a timestamp column: its ticks as they are or, if they are coarser than their unit, split into days,
/// seconds and the rest.
StoredNode compress_timestamps(const Numbers& ticks, TimeUnit unit, Cascade cascade);

}  // namespace tailrace
