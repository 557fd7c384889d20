// Keeps the dictionary entries of rows that were left out from reaching an output.
//
// An output stores all the entries of a declared dictionary, used or not. After a filter or in one partition, those are
// other rows' values. Here an unordered dictionary keeps only the entries in use, in the order in which rows first use
// them, which depends on neither batching nor threads. An ordered dictionary's entries are its type, and stay.
#pragma once

#include "scan/input.h"

namespace tailrace {

/// The same values, lazily, for an output of `schema`.
Batch with_used_entries(Batch batch, const Field& schema);

}  // namespace tailrace
