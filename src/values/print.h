// One value as text: the spellings that JSON, CSV and messages share.
//
// Each print function writes at `out` and returns the end of the text. It may scribble on the kSlackBytes after that.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "base/buffer.h"
#include "base/int256.h"
#include "types/type.h"

namespace tailrace {

/// No function here prints more. The longest text is that of the least double without an exponent.
constexpr size_t kMaxValueBytes = 327;

// Closer bounds, for printing many values into one buffer.
constexpr size_t kMaxFloatBytes = 24;
constexpr size_t kMaxTemporalBytes = 56;
constexpr size_t kUuidBytes = 36;
constexpr size_t max_decimal_bytes(int scale) { return 80 + (scale < 0 ? -scale : scale); }

char* print_unsigned(char* out, uint64_t value);
char* print_signed(char* out, int64_t value);

/// The fewest digits that read back as the same value of that type, such as "0.1", "3.0", "1e23" and "1.5e-7".
/// The others are "NaN", "Infinity" and "-Infinity".
char* print_double(char* out, double value);
char* print_float(char* out, float value);
char* print_half(char* out, uint16_t bits);

/// With all the digits of its scale, and never an exponent: (1250, 2) is "12.50", and (42, -3) is "42000".
char* print_decimal(char* out, const Int256& unscaled, int scale);

/// "2024-02-29". A year outside 0 to 9999 has a sign, and as many digits as it needs.
char* print_date(char* out, int64_t days);

/// "23:59:59", then any fraction in as few of 3, 6 or 9 digits as hold it. Hours outside a day are printed as they are.
char* print_time(char* out, int64_t ticks, TimeUnit unit);

/// A date, "T" and a time; and for an instant in UTC, "Z".
char* print_timestamp(char* out, int64_t ticks, TimeUnit unit);
char* print_utc_timestamp(char* out, int64_t ticks, TimeUnit unit);

/// With always three digits of a fraction, for a `millisecond` below 1000.
char* print_millisecond_timestamp(char* out, int64_t seconds, unsigned millisecond);

/// As ISO 8601 seconds, such as "PT90S" and "-PT0.250S".
char* print_duration(char* out, int64_t ticks, TimeUnit unit);

/// As in ISO 8601, with a sign on each negative part and no part that is zero, such as "P14M-3DT0.500S" and "PT0S".
char* print_interval(char* out, int32_t months, int32_t days, int64_t nanoseconds);

/// Sixteen bytes, such as "123e4567-e89b-12d3-a456-426614174000".
char* print_uuid(char* out, const std::byte* bytes);

/// For a few values, as in `printed(print_date, 20'000)`.
template <class Print, class... Args>
std::string printed(Print print, const Args&... args) {
  char text[kMaxValueBytes + kSlackBytes];
  return {text, print(text, args...)};
}

}  // namespace tailrace
