// The escapes in a JSON string, as they are read.
#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace tailrace {

constexpr size_t kUnicodeEscapeBytes = 6;

/// The code unit of an escape like "\u00e9". kUnicodeEscapeBytes must be readable.
inline std::optional<unsigned> read_unicode_escape(const char* at) {
  unsigned unit = 0;
  const char* const end = at + kUnicodeEscapeBytes;
  if (at[0] != '\\' || at[1] != 'u' || std::from_chars(at + 2, end, unit, 16).ptr != end) return std::nullopt;
  return unit;
}

constexpr bool is_high_surrogate(unsigned unit) { return unit >> 10 == 0xD800 >> 10; }
constexpr bool is_low_surrogate(unsigned unit) { return unit >> 10 == 0xDC00 >> 10; }

constexpr unsigned code_of_surrogates(unsigned high, unsigned low) {
  return 0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00);
}

inline char* write_utf8(unsigned code, char* out) {
  constexpr unsigned kLeadingBits[] = {0x00, 0xC0, 0xE0, 0xF0};
  const unsigned continuations = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  *out++ = static_cast<char>(kLeadingBits[continuations] | code >> (6 * continuations));
  for (unsigned left = continuations; left > 0; --left)
    *out++ = static_cast<char>(0x80 | (code >> (6 * (left - 1)) & 0x3F));
  return out;
}

constexpr std::string_view kEscapeLetters = "\"\\/bfnrt";
constexpr std::string_view kEscapedCharacters = "\"\\/\b\f\n\r\t";

}  // namespace tailrace
