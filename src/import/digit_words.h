// Reading digits eight at a time, as the bytes of one word. The first character is the lowest byte.
// Each function loads whole words, so at least eight bytes after the characters must be readable.
#pragma once

#include <bit>
#include <cstdint>

#include "base/numbers.h"

namespace tailrace {

constexpr uint64_t kEachByte = 0x0101'0101'0101'0101;

/// Eight characters, with each digit as its value. Any other character becomes 10 or more.
inline uint64_t load_digits(const char* text) { return load<uint64_t>(text) ^ (kEachByte * '0'); }

/// Sets the top bit of the first byte that is 10 or more, since adding 118 takes that to 128. Later bytes are
/// arbitrary.
inline uint64_t mark_non_digits(uint64_t digits) { return ((digits + kEachByte * 118) | digits) & (kEachByte * 128); }

inline unsigned count_leading_digits(uint64_t digits) { return std::countr_zero(mark_non_digits(digits)) / 8; }

/// The first character from `text` on that is no digit.
inline const char* skip_digits(const char* text) {
  while (true) {
    const unsigned count = count_leading_digits(load_digits(text));
    text += count;
    if (count < 8) return text;
  }
}

/// Keeps the first `count` digits, from 1 to 8, and puts zeros in front of them.
inline uint64_t pad_digits(uint64_t digits, unsigned count) { return digits << (64 - 8 * count); }

/// Joins neighbours three times, with one multiplication for each round:
///
///     1 2 3 4 5 6 7 8  ->  12 34 56 78  ->  1234 5678  ->  12345678
inline uint64_t value_of_digits(uint64_t digits) {
  const uint64_t pairs = (digits * (10 << 8 | 1) >> 8) & 0x00FF'00FF'00FF'00FF;
  const uint64_t fours = (pairs * (100 << 16 | 1) >> 16) & 0x0000'FFFF'0000'FFFF;
  return fours * (uint64_t{10'000} << 32 | 1) >> 32;
}

/// Reads from 1 to 19 digits, and returns false if any is not one.
inline bool read_digits(const char* text, unsigned count, uint64_t& value) {
  const unsigned first = (count - 1) % 8 + 1;
  uint64_t digits = pad_digits(load_digits(text), first);
  uint64_t wrong = mark_non_digits(digits);
  value = value_of_digits(digits);
  for (unsigned done = first; done < count; done += 8) {
    digits = load_digits(text + done);
    wrong |= mark_non_digits(digits);
    value = value * 100'000'000 + value_of_digits(digits);
  }
  return wrong == 0;
}

}  // namespace tailrace
