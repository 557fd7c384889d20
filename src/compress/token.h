// Short strings as plain values.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/numbers.h"

namespace tailrace {

/// An entry of a table of substrings: a symbol of FSST, or a token of OnPair. Tokens sort bytewise.
class Token {
 public:
  static constexpr unsigned kMaxLength = 16;

  explicit Token(uint8_t byte) : bytes_{byte}, length_(1) {}

  /// The two end to end. Together they have at most kMaxLength bytes.
  Token(const Token& head, const Token& tail) : length_(head.length_ + tail.length_) {
    store(bytes_.data(), load<Uint128>(head.data()) | load<Uint128>(tail.data()) << (8 * head.length_));
  }

  /// kMaxLength bytes, of which those after the token are zero.
  const uint8_t* data() const { return bytes_.data(); }
  unsigned length() const { return length_; }

  /// The first eight bytes, as a little-endian number.
  uint64_t word() const { return load<uint64_t>(data()); }

  /// How many bytes the two have in common at their start.
  unsigned shared_prefix(const Token& other) const {
    const Uint128 difference = load<Uint128>(data()) ^ load<Uint128>(other.data());
    const auto low = static_cast<uint64_t>(difference);
    const unsigned equal_bits =
        low != 0 ? std::countr_zero(low) : 64 + std::countr_zero(static_cast<uint64_t>(difference >> 64));
    return std::min({equal_bits / 8, length(), other.length()});
  }

  friend bool operator<(const Token& a, const Token& b) {
    const Uint128 first = a.big_endian();
    const Uint128 second = b.big_endian();
    return first != second ? first < second : a.length_ < b.length_;
  }

 private:
  Uint128 big_endian() const {
    return Uint128{__builtin_bswap64(word())} << 64 | __builtin_bswap64(load<uint64_t>(data() + 8));
  }

  std::array<uint8_t, kMaxLength> bytes_;
  uint8_t length_;
};

}  // namespace tailrace
