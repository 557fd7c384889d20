// For those who report what is wrong with a file, and go on.
#pragma once

#include <string>
#include <string_view>

#include "base/error.h"
#include "base/row_range.h"

namespace tailrace {

/// Whether an error tells of the data, and not of the machine, the host or a stop.
inline bool is_damage(const Error& error) {
  return error.code() == ErrorCode::kCorrupt || error.code() == ErrorCode::kUnsupported;
}

/// Runs `action` as far as it gets. For work that only prepares or describes, where damage is told by whoever reads.
template <class Action>
void unless_damaged(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    if (!is_damage(error)) throw;
  }
}

/// Such as `column "fare", rows 0 to 8191`. A column without a name is left out.
inline std::string place_of_rows(std::string_view column, RowRange rows) {
  const std::string prefix = column.empty() ? std::string() : format("column \"{}\", ", column);
  if (rows.size() > 1) return format("{}rows {} to {}", prefix, rows.begin, rows.end - 1);
  return rows.empty() ? prefix + "no rows" : format("{}row {}", prefix, rows.begin);
}

}  // namespace tailrace
