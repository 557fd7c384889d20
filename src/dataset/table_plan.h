// The columns of a table of many files, and where each file's values for them come from.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "dataset/fragment.h"

namespace tailrace {

class DictionaryOrder;

struct DatasetOptions {
  /// If present, the table has just these columns, and no file is opened to learn them.
  std::optional<Field> schema;

  /// Top-level columns that are cast to these types, partition columns included. A name that no file has is
  /// kInvalidArgument, and so is a value that its new type cannot hold, once it is read.
  std::vector<std::pair<std::string, TypePtr>> types;

  /// If not empty, the name of a last column that holds the path of each row's file.
  std::string filename_column;
};

/// A value that all the rows of a file have.
struct KeyValue {
  ArrayPtr row;  ///< One row of the column's type, which may be null.
  Statistics statistics;
};

/// For each column of the table, its position in a file, unless the file lacks it or has only nulls of another type.
using ColumnPositions = std::vector<std::optional<uint32_t>>;

struct FragmentPlan {
  /// Files of one schema share it. Null where the table's schema is given, so that only opening the file tells.
  std::shared_ptr<const ColumnPositions> positions;

  /// The columns that its folders give, each with its value. A column that the file itself has wins over these.
  std::vector<std::pair<uint32_t, std::shared_ptr<const KeyValue>>> keys;

  /// The columns whose ordered dictionary in this file is not that of the table.
  std::vector<std::pair<uint32_t, std::shared_ptr<const DictionaryOrder>>> reordered;
};

struct TableColumns {
  /// The files' columns as they are first met, then those of their folders, then the one for their names.
  Field schema;
  std::optional<uint32_t> filename_column;

  /// For each column, what to tell someone whose value does not fit its type.
  std::vector<std::string> reasons;
};

struct TablePlan {
  TableColumns columns;
  std::vector<FragmentPlan> fragments;
};

/// Throws kInvalidArgument if the files' types cannot be reconciled, or the options do not suit them. It opens files
/// only where their schemas leave doubt: for a column whose types differ, and for ordered dictionaries.
TablePlan plan_table(std::span<const Fragment> fragments, const DatasetOptions& options, const FileOpener& files,
                     Scheduler& scheduler);

}  // namespace tailrace
