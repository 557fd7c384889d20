// Cuts a filter's text into tokens.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "tailrace/error.h"

namespace tailrace {

struct FilterToken {
  enum class Kind { kEnd, kWord, kQuotedName, kString, kNumber, kSymbol };

  Kind kind = Kind::kEnd;
  size_t position = 0;
  std::string_view text;  ///< As written, with any quotes.

  /// Whether it is this symbol, or this upper-case keyword in any case.
  bool is(std::string_view spelling) const;

  /// What a word or the inside of quotes stands for.
  std::string unquoted() const;
};

/// The first token at or after `position`.
FilterToken read_token(std::string_view sql, size_t position);

/// The position of what was built, and not parsed.
constexpr size_t kNoPosition = SIZE_MAX;

/// Throws an Error that gives the `problem`, and then the text around `position` with a caret under it.
[[noreturn]] void fail_in_filter(std::string_view sql, size_t position, std::string_view problem,
                                 ErrorCode code = ErrorCode::kInvalidArgument);

}  // namespace tailrace
