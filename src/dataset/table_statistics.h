#pragma once

#include "scan/table.h"

namespace tailrace {

/// What is known of a column over all of a table's fragments. It opens each, unless its key and its rows are known.
Statistics table_statistics(const Table& table, const ColumnPath& column, Scheduler& scheduler);

/// The same for several columns, with each fragment opened once.
std::vector<Statistics> table_statistics(const Table& table, std::span<const ColumnPath> columns, Scheduler& scheduler);

/// The statistics of `rows` rows that are all like one.
Statistics repeated(Statistics one_row, uint64_t rows);

}  // namespace tailrace
