// Decimal digits, eight at a time: what the printers of numbers and times are made of.
#pragma once

#include <array>
#include <cstdint>

#include "base/numbers.h"

namespace tailrace {

constexpr std::array<uint64_t, 20> kPowersOfTen = [] {
  std::array<uint64_t, 20> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = 10 * powers[i - 1];
  return powers;
}();

constexpr uint64_t magnitude_of(int64_t value) { return value < 0 ? 0 - static_cast<uint64_t>(value) : value; }

/// 1 for zero.
inline unsigned digit_count(uint64_t value) {
  const unsigned at_least = std::bit_width(value | 1) * 1233 >> 12;  // 1233 / 4096 is just below log10(2).
  return at_least + ((value | 1) >= kPowersOfTen[at_least]);
}

/// The characters of a value below 10^8, as they lie in memory. Each step halves every part of the word at once.
inline uint64_t eight_digits(uint32_t value) {
  const uint64_t fours = value / 10'000 | uint64_t{value % 10'000} << 32;
  const uint64_t hundreds = (fours * 5243 >> 19) & 0x0000'007f'0000'007f;
  const uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
  const uint64_t tens = (twos * 103 >> 10) & 0x000f'000f'000f'000f;
  return tens | (twos - 10 * tens) << 8 | 0x3030'3030'3030'3030;
}

/// Prints exactly `count` digits, from 1 to 24, of a value that has no more. May scribble on seven bytes after them.
inline char* print_digits(char* out, uint64_t value, unsigned count) {
  const auto put = [&out](uint64_t part, unsigned digits) {
    store(out, eight_digits(static_cast<uint32_t>(part)) >> (64 - 8 * digits));
    out += digits;
  };
  if (count > 16) {
    put(value / kPowersOfTen[16], count - 16);
    value %= kPowersOfTen[16];
    count = 16;
  }
  if (count > 8) {
    put(value / kPowersOfTen[8], count - 8);
    value %= kPowersOfTen[8];
    count = 8;
  }
  put(value, count);
  return out;
}

/// Writes the character and keeps it only if `wanted`: a branch on a sign would often be mispredicted.
inline char* print_if(char* out, char character, bool wanted) {
  *out = character;
  return out + wanted;
}

}  // namespace tailrace
