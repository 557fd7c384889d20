// Dates and timestamps as people spell them.
#pragma once

#include <optional>
#include <string_view>

#include "values/parse.h"

namespace tailrace {

/// How to read 03/04/2026.
enum class DateOrder { kDayFirst, kMonthFirst };

/// Reads ISO 8601, and also either `date_format` or, if that is empty, the common spellings that have a full year.
/// A time of day may follow a format that has none.
std::optional<ParsedTimestamp> read_date(std::string_view text, DateOrder order, std::string_view date_format);

/// Whether the text looks like a date but has only two digits of its year, so that only a format can settle it.
bool is_date_without_century(std::string_view text);

/// Throws kInvalidArgument for a format that read_date() cannot use.
void check_date_format(std::string_view date_format);

}  // namespace tailrace
