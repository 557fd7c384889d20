// Reading one file of a table as if it had the table's columns.
#pragma once

#include "dataset/table_plan.h"

namespace tailrace {

/// The value that all of a fragment's rows have in a column of the table, if its plan tells. Until a file has been
/// opened, its folders are trusted.
std::optional<KeyValue> known_value(const TableColumns& table, const FragmentPlan& plan, const std::string& path,
                                    uint32_t column);

/// Matches a file's columns to those of a schema that was given. Throws kInvalidArgument for one that cannot be cast,
/// and for one that is missing but not nullable.
ColumnPositions match_to_schema(const TableColumns& table, const FragmentPlan& plan, const std::string& path,
                                const Input& input, const Scheduler& scheduler);

/// The file's `input` with the table's columns, in the table's types. The plan has its positions.
InputPtr fragment_input(std::shared_ptr<const TableColumns> table, FragmentPlan plan, std::string path, InputPtr input);

}  // namespace tailrace
