// `inspect`, `stats` and `verify`, for a File of any format.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "api/display.h"
#include "tailrace/file.h"

namespace tailrace {

struct Field;

/// Where a column's bytes go.
struct StorageInspection {
  uint64_t bytes = 0;
  /// As the format names them, such as "vortex.fsst".
  std::vector<std::string> encodings;
  /// Of Parquet, such as "zstd".
  std::vector<std::string> codecs = {};
};

struct RowGroupInspection {
  uint64_t rows = 0;
  uint64_t bytes = 0;
};

/// One node of a file's layout tree. vortex/inspect.h describes the members.
struct LayoutInspection {
  std::string name;
  std::string layout;
  uint64_t rows = 0;
  uint64_t bytes = 0;
  std::string encoding;
  std::string problem;
  std::vector<LayoutInspection> children;
};

struct ColumnInspection {
  std::string name;
  /// As pyarrow prints it.
  std::string type;
  bool nullable = true;
  /// Of a Vortex or Parquet file: where the column's bytes go.
  std::optional<StorageInspection> storage;
};

struct FileInspection {
  std::string path;
  /// Empty if the file has not been opened, and its name does not tell.
  std::string format;
  uint64_t bytes = 0;
  std::optional<uint64_t> rows;
};

/// The files whose `key=value` folders mean the same, however they are spelt.
struct PartitionInspection {
  /// Those folders as we would spell them, such as "year=2026/month=3".
  std::string folder;
  /// Each key, and its value as text or nothing for null.
  std::vector<std::pair<std::string, std::optional<std::string>>> keys;
  uint64_t files = 0;
  uint64_t bytes = 0;
  std::optional<uint64_t> rows = 0;
};

struct Inspection {
  /// Empty for a table of many files, and for an Arrow C stream.
  std::string format;
  std::optional<uint64_t> bytes;
  std::optional<uint64_t> rows;
  std::vector<ColumnInspection> columns;
  /// Of a Vortex file.
  std::optional<LayoutInspection> layout;
  /// Of a Parquet file.
  std::vector<RowGroupInspection> row_groups;
  /// Those of a scan of every column. Empty for text and for many files, and where only a scan could tell.
  std::vector<Split> splits;
  /// Of a table of many files. There are no partitions unless a file has keys.
  std::vector<FileInspection> files;
  std::vector<PartitionInspection> partitions;

  /// For each column of a file's own schema, its entry in `columns`, or null if it has none.
  std::vector<ColumnInspection*> find_columns(const Field& file_schema);
};

/// Decodes no values. A column that cannot be read is still listed.
Inspection inspect(const File& file);

/// A value that occurs in a column.
struct ExtremeValue {
  /// As CSV spells it, but never quoted.
  std::string text;
  std::string json;
};

struct ColumnStats {
  ColumnLabel label;
  /// Of the values that are neither null nor NaN. Nothing if there is none, or if the type has no order.
  std::optional<ExtremeValue> min;
  std::optional<ExtremeValue> max;
  uint64_t null_count = 0;
};

struct TableStats {
  uint64_t rows = 0;
  std::vector<ColumnStats> columns;
};

/// Exact figures for the rows and columns that `options` select. Only the columns for which footers have none are read.
TableStats table_stats(const File& file, const ScanOptions& options, const Context& context);

// Each is one JSON object, without a line end. Their keys are only ever added to.
std::string to_json(const Inspection& inspection);
std::string to_json(const TableStats& stats);
std::string schema_json(const std::vector<ColumnLabel>& columns);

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
