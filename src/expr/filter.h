#pragma once

#include <functional>
#include <span>
#include <vector>

#include "array/array.h"
#include "types/column_path.h"
#include "types/statistics.h"

namespace tailrace {

/// A predicate that has been bound to a schema. Immutable and thread-safe.
class Filter {
 public:
  /// Gives zones of `columns()[column]` that overlap `rows`, in order. Of rows that none covers, nothing is known.
  using Zones = std::function<std::vector<Zone>(size_t column, RowRange rows)>;

  virtual ~Filter() = default;

  /// The distinct columns that it reads.
  virtual const std::vector<ColumnPath>& columns() const = 0;

  /// Those of `rows` for which it is true. `arrays` has one array for each of columns().
  virtual Selection apply(std::span<const ArrayPtr> arrays, const Selection& rows) const = 0;

  /// The parts of `rows` in which it may be true, in order and apart from each other.
  virtual std::vector<RowRange> prune(RowRange rows, const Zones& zones) const = 0;
};

}  // namespace tailrace
