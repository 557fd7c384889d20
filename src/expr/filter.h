#pragma once

#include <span>
#include <vector>

#include "array/array.h"
#include "expr/pruner.h"
#include "types/column_path.h"

namespace tailrace {

/// A predicate that has been bound to a schema. Immutable and thread-safe.
class Filter {
 public:
  virtual ~Filter() = default;

  /// The distinct columns that it reads.
  virtual const std::vector<ColumnPath>& columns() const = 0;

  /// Those of `rows` for which it is true. `arrays` has one array for each of columns().
  virtual Selection apply(std::span<const ArrayPtr> arrays, const Selection& rows) const = 0;

  /// Tells from statistics where apply() would keep no row, and where every row.
  virtual PrunerPtr pruner() const = 0;
};

}  // namespace tailrace
