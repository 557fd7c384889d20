// Keys: the values of a type in the order that filters give them.
//
// A key is a Scalar that holds a string for text and binary, and an Int256 for all else: the stored integer, 0 or 1 for
// a boolean, and float_key() for a float. So one kind of set (ValueSet) serves every type, and NaN needs no special
// case.
#pragma once

#include <bit>
#include <cstdint>

#include "tailrace/expr.h"
#include "types/statistics.h"
#include "types/type.h"

namespace tailrace {

/// Just above the key of infinity.
constexpr int64_t kNanKey = 0x7FF0'0000'0000'0001;

/// Ordered as the numbers are, with one key for both zeros, and the greatest for every NaN.
inline int64_t float_key(double value) {
  const int64_t bits = std::bit_cast<int64_t>(value);
  const int64_t magnitude = bits & INT64_MAX;
  const int64_t key = bits < 0 ? -magnitude : magnitude;
  return magnitude >= kNanKey ? kNanKey : key;
}

/// The number that has this key, which is not that of NaN.
inline double float_of_key(int64_t key) { return key < 0 ? -std::bit_cast<double>(-key) : std::bit_cast<double>(key); }

/// Writes the keys of `count` floats of any width.
void read_float_keys(const std::byte* values, NumberType type, uint64_t count, int64_t* keys);

int64_t nanoseconds_per_tick(TimeUnit unit);

/// The key of a known bound from Statistics.
Scalar key_of(const Scalar& bound);

/// The least key above `key`.
Scalar next_key(const Scalar& key);

bool has_string_keys(const Type& type);

struct KeyRange {
  Int256 min;
  Int256 max;
};

/// For a type whose keys are integers.
KeyRange key_range(const Type& type);

/// Where a literal lies among the keys of a type.
struct KeyPosition {
  Scalar floor;       ///< The greatest key that is not above it, which may be outside key_range().
  bool exact = true;  ///< Otherwise it lies between that key and the next.
};

/// For a literal that is not null. Text is read as a value of the type, and numbers are rounded only for a float type.
/// Throws kInvalidArgument if the two cannot be compared.
KeyPosition locate_literal(const Literal& literal, const Field& field);

/// A number, or text that spells one, rounded to a float type. Throws as locate_literal() does.
double round_literal(const Literal& literal, const Field& field);

/// For messages, such as "the text 'abc'".
std::string describe(const Literal& literal);

}  // namespace tailrace
