// The Arrow schema that a file carries, from which readers restore what Parquet's own types cannot say.
#pragma once

#include <span>

#include "parquet/schema.h"

namespace tailrace::parquet {

/// pyarrow cannot read a fixed-size list within a struct that is null, unless the list is declared nullable. So those
/// are.
Field with_stored_nullability(const Field& table);

/// Parquet counts dates in days, and has no seconds.
TypePtr stored_type(const TypePtr& type, const Options& options);

/// What readers are told to restore. Some fail on views, run ends, narrow decimals and dictionaries of other values.
Field stored_field(const Field& table, const Options& options);

/// The table's own metadata, and its Arrow schema. `most_distinct` has, for each leaf, a bound on the entries that a
/// reader's dictionary of any one chunk gets.
Metadata file_metadata(const Schema& schema, std::span<const uint64_t> most_distinct, size_t row_groups);

}  // namespace tailrace::parquet
