// The columns of a table of many files, and where each file's values for them come from.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "dataset/dataset.h"
#include "dataset/partition_path.h"

namespace tailrace {

struct FileDescription {
  std::string path;
  Field schema;
  std::vector<PartitionValue> partitions;
};

/// A value that all the rows of a file have.
struct FileConstant {
  uint32_t column;
  ArrayPtr value;  ///< One row of the column's type.
  Scalar scalar;
};

struct FilePlan {
  /// For each column of the table, its position in the file. Files of one schema share this.
  std::shared_ptr<const std::vector<std::optional<uint32_t>>> positions;

  /// Of columns that the file lacks. The others that it lacks are null.
  std::vector<FileConstant> constants;
};

struct TablePlan {
  /// The files' columns as they are first met, then those of their folders, then the one for their names.
  Field schema;
  std::vector<FilePlan> files;

  /// For each column, what to tell someone whose value does not fit its type.
  std::vector<std::string> reasons;
};

/// Throws kInvalidArgument if the files' types cannot be reconciled, or the options do not suit them.
TablePlan plan_table(std::span<const FileDescription> files, const DatasetOptions& options);

}  // namespace tailrace
