// pandas stores an index of equal steps only in its metadata. One with a name is data, such as consecutive ids, so it
// is read as the column that any other index would have been.
#pragma once

#include "array/array.h"

namespace tailrace::parquet::read {

struct RangeIndex {
  std::string name;
  int64_t start = 0;
  int64_t step = 1;

  Field field() const { return {name, number_type(NumberType::kI64, true)}; }

  /// Of rows of the file.
  ArrayPtr values(RowRange rows) const;
};

/// The named index of a file of `rows` rows, if it has one that is no column. The schema's metadata is then changed to
/// call it a column, which the caller adds.
std::optional<RangeIndex> take_range_index(Field& schema, uint64_t rows);

}  // namespace tailrace::parquet::read
