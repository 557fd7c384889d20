// Many files as one table.
#pragma once

#include <functional>

#include "dataset/listing.h"
#include "import/import.h"
#include "scan/table.h"

namespace tailrace {

struct DatasetOptions {
  /// Top-level columns that are cast to these types, partition columns included. A name that no file has is
  /// kInvalidArgument, and so is a value that its new type cannot hold, once it is read.
  ColumnTypes types;

  /// If not empty, the name of a last column that holds the path of each row's file.
  std::string filename_column;
};

/// Opens one file in any format. Any thread may call it, and more than once for a path, since only so many files are
/// kept open. An input that cannot be opened again is safe as the only file.
using OpenFile = std::function<InputPtr(const std::string& path)>;

/// The rows of `files`, of which there is at least one, in their order. Opens each to learn its columns.
///
/// Columns match by name, and are null in files that lack them. Types widen where nothing can be lost; otherwise this
/// throws kInvalidArgument, naming both files. `key=value` folders become columns, by which a filter skips files.
TablePtr open_dataset(std::vector<ListedFile> files, OpenFile open, const DatasetOptions& options);

/// Applies the options to a single input, whose folders mean nothing. `name` is what `filename_column` holds.
TablePtr adapt_input(InputPtr input, std::string name, const DatasetOptions& options);

}  // namespace tailrace
