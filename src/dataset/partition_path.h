// `key=value` folders, as Hive, Spark, DuckDB, Polars and pyarrow write and read them.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "types/type.h"

namespace tailrace {

struct PartitionValue {
  std::string key;
  std::optional<std::string> text;  ///< Nothing for null.
};

/// The name of one folder. Whatever could mean something in a path is escaped, so it cannot lead anywhere else.
std::string partition_folder(const PartitionValue& value);

/// The `key=value` folders of a file's path, outermost first. Of a key that repeats, the innermost value counts.
std::vector<PartitionValue> partition_values(std::string_view path);

/// Booleans, 64-bit integers, dates or timestamps if every text is exactly how that type is spelt, and otherwise
/// strings.
TypePtr partition_type(std::span<const std::string> texts);

}  // namespace tailrace
