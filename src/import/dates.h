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

/// Whether the format is "%s", for seconds since 1970, which read_epoch() reads and read_date() does not.
inline bool is_epoch_format(std::string_view date_format) { return date_format == "%s" || date_format == "%s.%f"; }

/// Seconds since 1970, with up to nine digits of a fraction.
std::optional<ParsedTimestamp> read_epoch(std::string_view text);

/// Whether the text is a date like 20260325, perhaps with a time like 183005 right after it.
bool is_packed_date(std::string_view text);

/// Whether the text looks like a date but has only two digits of its year, so that only a format can settle it.
bool is_date_without_century(std::string_view text);

/// Throws kInvalidArgument for a format that read_date() cannot use.
void check_date_format(std::string_view date_format);

}  // namespace tailrace
