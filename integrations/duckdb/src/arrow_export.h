// DuckDB's rows as Arrow batches that lose nothing. It is DuckDB's own conversion, mended where that would.
#pragma once

#include "duckdb/common/arrow/arrow_wrapper.hpp"
#include "duckdb/common/types/column/column_data_collection.hpp"
#include "host.h"

namespace tailrace::duck {

/// Thread-safe once it has been made.
class ArrowExport {
 public:
  /// Throws, naming the column, for a type that would not come back as it is.
  ArrowExport(ClientContext& client, const duckdb::vector<duckdb::Identifier>& names,
              duckdb::vector<LogicalType> types);

  const ArrowSchema& schema() const { return schema_.arrow_schema; }

  /// Throws, naming the column, for a value that Arrow's type cannot hold.
  std::deque<duckdb::ArrowArrayWrapper> batches(ClientContext& client, duckdb::ColumnDataCollection& rows) const;

 private:
  duckdb::vector<std::string> names_;
  duckdb::vector<LogicalType> types_;
  duckdb::ArrowSchemaWrapper schema_;
  std::vector<duckdb::unsafe_unique_array<char>> metadata_;  // What has been added to schema_.
};

/// Vortex has no intervals, so they are written as an extension over their 16 bytes. This shows those in `field` as
/// Arrow's intervals again, whose arrays are laid out alike.
void restore_intervals(ArrowSchema& field);

}  // namespace tailrace::duck
