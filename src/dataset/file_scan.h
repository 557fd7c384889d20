// Reading one file of a table as if it had the table's columns.
#pragma once

#include "dataset/table_plan.h"

namespace tailrace {

/// One file of a table.
struct TableFile {
  const TablePlan& table;
  const FilePlan& plan;
  const FileDescription& description;
  std::shared_ptr<const void> owner;  ///< Keeps those three alive.

  /// Where a column of the table is in the file, if the file has it in a type with the same statistics.
  std::optional<ColumnPath> comparable_path(const ColumnPath& column) const;

  /// As Table::constant(): of a column that comes from the file's folders or name, or that it lacks.
  std::optional<Statistics> constant(const ColumnPath& column) const;
};

/// The file's `input` with the table's columns, in the table's types.
InputPtr in_table(TableFile file, InputPtr input);

}  // namespace tailrace
