// What DuckDB's planner is told of a table. It plans joins by this, and answers count, min and max from it.
#pragma once

#include "duckdb/function/partition_stats.hpp"
#include "table.h"

namespace tailrace::duck {

/// Null if nothing is known.
duckdb::unique_ptr<duckdb::BaseStatistics> column_statistics(ClientContext& client, const OpenTable& table,
                                                             const duckdb::ColumnIndex& index);

/// The whole table as one partition, or none if its rows are not known.
duckdb::vector<duckdb::PartitionStatistics> partition_statistics(ClientContext& client,
                                                                 const std::shared_ptr<const OpenTable>& table);

}  // namespace tailrace::duck
