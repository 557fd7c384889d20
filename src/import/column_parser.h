// Turning a column's cells into an array of a type that is not nested, however people have spelt them.
#pragma once

#include <functional>
#include <string_view>

#include "array/array.h"
#include "import/cell_profile.h"

namespace tailrace {

/// Is told of a cell that its type cannot hold. Calling `refuse` throws kInvalidArgument, which says why but not where.
/// If this returns, the cell becomes null.
using OnBadCell = std::function<void(Cell cell, const std::function<void()>& refuse)>;

/// Only floats are rounded. A cell is bad if its value depends on a part of the spelling that is absent.
ArrayPtr parse_cells(const Cells& cells, std::string_view name, const ColumnReading& reading, const CellRules& rules,
                     const OnBadCell& on_bad_cell);

/// What was parsed before the reading was settled. It is of use only if that turns out the same.
struct GuessedColumn {
  ArrayPtr array;  ///< Null if there is none.
  Spelling spelling;
};

/// What `parse` gives, unless it meets a bad cell. The scan that needs that cell will tell of it.
GuessedColumn guess_column(const std::function<ArrayPtr(const OnBadCell&)>& parse, const Spelling& spelling = {});

/// Adds the cells to `profile`, and parses them as the `given` type, or else as the one that they suggest. The two take
/// one pass for plain values. Unless it `wants_array`, it parses only where that is the quicker way to the profile.
GuessedColumn survey_cells(const Cells& cells, const TypePtr& given, const CellRules& rules, bool wants_array,
                           CellProfile& profile);

bool is_numeric(const Type& type);
bool is_dated(const Type& type);

/// Throws kInvalidArgument: a column's text is no value of the type that it was given.
[[noreturn]] void fail_unreadable(std::string_view text, std::string_view column, const Type& type);

}  // namespace tailrace
