// Cuts strings into the longest tokens of a table, from left to right. The reference's filters rely on that very parse.
//
// Where a token starts depends on the one before, so a single row would keep the CPU waiting for each lookup. Instead
// a block of rows advances together, by one token each, and the lookups of different rows overlap.
#pragma once

#include <cstdint>
#include <span>

#include "array/column.h"
#include "compress/coded_strings.h"
#include "compress/token.h"

namespace tailrace {

/// How far the parse of one row has come.
struct ParseCursor {
  uint32_t at;  ///< In the text. At least Token::kMaxLength zeros follow `end`.
  uint32_t end;
  uint32_t out;  ///< In the codes, where the row has two bytes of room for each byte of its text.
  uint32_t row;
};

template <class Code>
class TokenMatcher {
 public:
  static constexpr size_t kMaxCursors = 256;

  virtual ~TokenMatcher() = default;

  /// Writes the code of the longest token at each cursor, none of which is at its end, and moves it past both.
  virtual void advance(const uint8_t* text, std::span<ParseCursor> cursors, Code* codes) const = 0;
};

/// For codes of uint8_t or uint16_t.
template <class Code>
CodedStrings<Code> parse_greedily(const Column& strings, const TokenMatcher<Code>& matcher);

}  // namespace tailrace
