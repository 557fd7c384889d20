// Dates and timestamps as people spell them.
#pragma once

#include <optional>
#include <string_view>

#include "types/type.h"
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

/// A format that suits a date with only two digits of its year, which is never guessed. Empty for any other text.
std::string_view short_year_format(std::string_view text);

/// Whether a timestamp is like "2026-03-25 09:00-10:00", which is more often a booking than a time with an offset.
inline bool may_be_span_of_hours(std::string_view text) {
  return text.size() == 22 && text[10] == ' ' && text[16] == '-';
}

/// Whether `type` has no zone, so that it would show another time than the text of this `datetime` does.
bool loses_offset(std::string_view text, const ParsedTimestamp& datetime, const Type& type);

/// Throws kInvalidArgument for a format that read_date() cannot use.
void check_date_format(std::string_view date_format);

}  // namespace tailrace
