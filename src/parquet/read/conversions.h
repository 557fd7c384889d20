// The stored values that Arrow lays out in another way. Each function converts a whole page.
#pragma once

#include "array/array.h"

namespace tailrace::parquet::read {

/// Signed integers of 4, 8, 16 or 32 bytes.
struct LittleEndian {
  Buffer bytes;
  unsigned width = 0;
};

/// From signed big-endian integers: of `width` bytes each, or the strings of an array without nulls.
LittleEndian from_big_endian(ByteSpan bytes, unsigned width);
LittleEndian from_big_endian(const Array& strings);

/// From months, days and milliseconds to months, days and nanoseconds.
Buffer widen_intervals(ByteSpan bytes);

/// From INT96, which is the nanoseconds of the day and then the Julian day, to ticks since 1970. Throws kUnsupported
/// for a time that `unit` cannot reach, and unless `drops_digits`, for one with finer digits.
Buffer int96_to_ticks(ByteSpan bytes, TimeUnit unit, bool drops_digits);

}  // namespace tailrace::parquet::read
