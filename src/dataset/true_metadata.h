// Other programs repeat a table's columns, types and index in its metadata, and trust that over the table itself.
#pragma once

#include "types/type.h"

namespace tailrace {

/// Whether a table still has the rows of the one that it was made from, all of them and in their order.
enum class SameRows : bool { kNo, kYes };

/// `schema`, which was made from `original`, with as much of the original's metadata as is still true of it.
///
/// pandas' description loses the columns that are gone, the types that have changed and, with other rows, an index that
/// is a range. Copies of the whole schema, such as Spark's, go if any column has changed. All else is kept.
Field with_true_metadata(Field schema, const Field& original, SameRows same_rows);

/// `schema` with one of `names` for each column. pandas' description follows, and copies of the whole schema go.
Field with_names(const Field& schema, const std::vector<std::string>& names);

}  // namespace tailrace
