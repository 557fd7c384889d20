// The fewest decimal digits that identify a binary float, and of those the nearest to it.
#pragma once

#include <cstdint>

namespace tailrace {

/// `digits` × 10^`exponent`. The digits end in no zero, unless both are 0.
struct ShortestDecimal {
  uint64_t digits;
  int exponent;
};

/// What to take when two are equally near.
enum class Tie : uint8_t { kEven, kLarger };

// Of a finite value's magnitude.
ShortestDecimal shortest_double(double value, Tie tie = Tie::kEven);
ShortestDecimal shortest_float(float value);
ShortestDecimal shortest_half(uint16_t bits);

/// Prints without an exponent, padding with zeros, and without a point if the number is whole.
char* print_positional(char* out, ShortestDecimal number);

}  // namespace tailrace
