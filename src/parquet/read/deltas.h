#pragma once

#include "base/buffer.h"

namespace tailrace::parquet::read {

/// Removes `count` integers in the encoding DELTA_BINARY_PACKED from the front of `bytes`, and returns them at `width`
/// bytes each, 4 or 8. Throws kCorrupt unless just that many are there.
Buffer take_deltas(Bytes& bytes, uint64_t count, unsigned width);

}  // namespace tailrace::parquet::read
