#pragma once

#include <array>
#include <compare>
#include <cstdint>

#include "base/numbers.h"

namespace tailrace {

/// A two's-complement integer that holds any integer or unscaled decimal. Laid out as Arrow's decimal256.
/// Arithmetic wraps.
struct Int256 {
  std::array<uint64_t, 4> words{};  ///< Least significant first.

  constexpr Int256() = default;
  constexpr Int256(Int128 value)  // Implicit, as between built-in integers.
      : words{static_cast<uint64_t>(value), static_cast<uint64_t>(value >> 64), value < 0 ? ~uint64_t{0} : 0,
              value < 0 ? ~uint64_t{0} : 0} {}

  /// Reads a signed little-endian integer of 1 to 32 bytes.
  static Int256 from_bytes(const void* bytes, unsigned width);

  /// 10^exponent, for an exponent up to 76.
  static const Int256& power_of_ten(unsigned exponent);

  constexpr bool is_negative() const { return static_cast<int64_t>(words[3]) < 0; }

  /// Whether it is a signed integer of `width` bytes.
  bool fits(unsigned width) const { return *this == from_bytes(words.data(), width); }

  /// The low 128 bits.
  constexpr Int128 low() const { return static_cast<Int128>(Uint128{words[1]} << 64 | words[0]); }

  /// Divides the bits, taken as unsigned, by `divisor`, and returns the remainder.
  uint64_t divide_unsigned(uint64_t divisor);

  friend constexpr bool operator==(const Int256&, const Int256&) = default;
  friend std::strong_ordering operator<=>(const Int256& a, const Int256& b);
  friend Int256 operator+(const Int256& a, const Int256& b);
  friend Int256 operator-(const Int256& a, const Int256& b);
  friend Int256 operator*(const Int256& a, const Int256& b);
  Int256 operator-() const { return Int256() - *this; }
};

}  // namespace tailrace
