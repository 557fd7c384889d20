// Scanned rows as Arrow's buffers, for the C Data interface and for IPC.
#pragma once

#include <vector>

#include "scan/input.h"

namespace tailrace {

/// The buffers of one node, in Arrow's order, for a column in the form of `field`.
std::vector<Buffer> arrow_buffers(const Column& column, const Field& field);

/// Decodes a batch to the forms of `schema`, as struct columns: one, or more if its rows overflow 32-bit offsets or a
/// dictionary's codes. Throws kLimit if a single row does. The columns are taken in turn from `first_column` on.
std::vector<Column> decode_batch(const Batch& batch, const Field& schema, StoreMode store_mode = StoreMode::kCached,
                                 size_t first_column = 0);

}  // namespace tailrace
