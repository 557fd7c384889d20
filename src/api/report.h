// `inspect` and `verify`, for a File of any format.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "api/write.h"
#include "tailrace/file.h"
#include "vortex/inspect.h"

namespace tailrace {

struct ColumnInspection {
  std::string name;
  /// As pyarrow prints it.
  std::string type;
  bool nullable = true;
  /// Of a Vortex file: where the column's bytes go.
  std::optional<vortex::ColumnStorage> storage;
};

struct Inspection {
  /// Empty for a table of many files, and for an Arrow C stream.
  std::string format;
  std::optional<uint64_t> bytes;
  std::optional<uint64_t> rows;
  std::vector<ColumnInspection> columns;
  /// Of a Vortex file.
  std::optional<vortex::LayoutSummary> layout;
  /// Those of a scan of every column. Empty for text and for many files, and where only a scan could tell.
  std::vector<Split> splits;
};

/// Decodes no values. A column that cannot be read is still listed.
Inspection inspect(const File& file);

/// One JSON object, without a line end. Its keys are only ever added to.
std::string to_json(const Inspection& inspection);

struct Verification {
  uint64_t rows = 0;
  uint64_t columns = 0;
  /// Whether the file has checksums, which were then tested.
  bool checksums = false;
  /// One line for each fault, which names the column and the rows. Empty if the file is sound.
  std::vector<std::string> problems;
};

/// Decodes every value, and tests statistics, zone maps and checksums against them. Damage is reported, not thrown.
Verification verify(const File& file, const Context& context);

}  // namespace tailrace
