// The reports of `inspect`, `schema` and `stats`, as text for people.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "api/report.h"

namespace tailrace::cli {

/// What `inspect` shows to people, in lines of at most `width` columns.
std::string inspection_text(std::string_view name, const Inspection& inspection, size_t width);

/// A line for each column, of which nothing is cut.
std::string schema_text(const std::vector<ColumnLabel>& columns);

enum class LongText : bool { kWhole, kCut };

std::string stats_text(const TableStats& stats, LongText long_text);

}  // namespace tailrace::cli
