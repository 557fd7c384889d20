// How Cube spells values. Like those of values/print.h, these write at `out` and return the end.
#pragma once

#include <string_view>

#include "base/int256.h"
#include "types/type.h"

namespace tailrace::text {

/// Never with an exponent or ".0", and with ties between shortest forms going to the larger; or "NaN", "inf" or "-inf".
char* print_cube_double(char* out, double value);

/// Without zeros at the end of the fraction. `scale` is not negative.
char* print_cube_decimal(char* out, const Int256& unscaled, int scale);

/// A date or timestamp as a JSON string such as "2031-07-04T09:08:07.000", or as null outside Cube's calendar.
char* print_cube_datetime(char* out, int64_t ticks, TimeUnit unit);

/// Text in a time member: in that same form, without quotes, if Cube reads it as a datetime, and otherwise unchanged.
char* print_cube_time_text(char* out, std::string_view text);

}  // namespace tailrace::text
