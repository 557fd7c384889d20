// Reading one file of a table as if it had the table's columns.
#pragma once

#include "dataset/table_plan.h"

namespace tailrace {

/// One file of a table. Both must outlive it.
struct TableFile {
  const TablePlan& table;
  const FilePlan& plan;
  const FileDescription& description;

  /// Where a column of the table is in the file, if the file has it in a type with the same statistics.
  std::optional<ColumnPath> comparable_path(const ColumnPath& column) const;

  /// Whether the file's folders, its name and the columns that it lacks show that none of its `rows` rows can match.
  bool is_ruled_out(const Filter& filter, uint64_t rows) const;
};

/// Scans the file's `input` for columns of the table, in the table's types. Rows are numbered within the file.
std::shared_ptr<const InputScan> scan_file(const TableFile& file, const Input& input, const InputRequest& request);

}  // namespace tailrace
