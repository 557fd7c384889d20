// One list of columns for files whose schemas differ.
#pragma once

#include <unordered_map>

#include "dataset/table_plan.h"

namespace tailrace {

using RequestedTypes = std::unordered_map<std::string, TypePtr>;

/// The fragments that have one schema.
struct SchemaGroup {
  const Field* schema;
  std::vector<const Fragment*> fragments;
};

/// In the order in which the schemas are first met.
std::vector<SchemaGroup> group_by_schema(std::span<const Fragment> fragments);

struct MergedColumns {
  std::vector<Field> columns;
  /// For each column, the path of the file that gave it its type.
  std::vector<std::string_view> origins;
  /// For each group.
  std::vector<ColumnPositions> positions;
};

/// Columns match by name, and their types widen where nothing can be lost. One that holds only nulls in some files
/// takes the type that it has in the others. Otherwise this throws kInvalidArgument, naming both files.
MergedColumns merge_columns(std::span<const SchemaGroup> groups, const RequestedTypes& requested,
                            const FileOpener& files, Scheduler& scheduler);

/// Asks a top-level column's statistics, or else reads its validity up to the first value.
bool has_only_nulls(const Input& input, uint32_t column, const Scheduler& scheduler);

}  // namespace tailrace
