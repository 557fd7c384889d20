#pragma once

#include <vector>

#include "scan/input.h"

namespace tailrace {

struct BatchCut {
  RowRange rows;
  uint64_t bytes;  ///< At least what they take once decoded.
};

/// Cuts rows into parts that decode to about `target_bytes`, or to one row. Throws kLimit for a value that is too
/// large. `schema` names the columns in errors.
std::vector<BatchCut> cut_by_bytes(const Batch& batch, const Field& schema, uint64_t target_bytes);

}  // namespace tailrace
