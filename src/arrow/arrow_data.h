// Borrowed Arrow buffers as arrays. The C Data interface and IPC differ only in how they find the buffers.
#pragma once

#include <memory>
#include <vector>

#include "array/operators.h"
#include "array/stored_bytes.h"
#include "arrow/arrow_field.h"

namespace tailrace {

/// One node of an Arrow array, with the buffers and children that its ArrowField's layout calls for.
struct ArrowData {
  uint64_t length = 0;
  uint64_t offset = 0;
  bool has_validity = false;  ///< Otherwise the first buffer is not looked at.
  std::vector<StoredBytes> buffers = {};
  std::vector<ArrowData> children = {};
  std::shared_ptr<const DictionaryValues> dictionary = {};
};

/// A length or offset from Arrow, checked to be neither negative nor beyond limits::kRows.
uint64_t checked_count(int64_t count, const char* what);

/// An array over some rows of `data`. Sizes are checked here, and contents as they are decoded.
ArrayPtr borrow_array(const ArrowField& field, const ArrowData& data, RowRange rows);

}  // namespace tailrace
