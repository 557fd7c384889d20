// `key=value` folders, as Hive, Spark, DuckDB, Polars and pyarrow write and read them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tailrace {

struct PartitionValue {
  std::string key;
  std::optional<std::string> text;  ///< Nothing for null.

  auto operator<=>(const PartitionValue&) const = default;
};

/// The name of one folder. Whatever could mean something in a path is escaped, so it cannot lead anywhere else,
/// and so is whatever could disturb a terminal.
std::string partition_folder(const PartitionValue& value);

/// The `key=value` folders of a file's path, outermost first. Of a key that repeats, the innermost value counts.
std::vector<PartitionValue> partition_values(std::string_view path);

}  // namespace tailrace
