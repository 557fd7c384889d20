#include "expr/lexer.h"

#include <algorithm>

#include "base/ascii.h"
#include "base/error.h"

namespace tailrace {
namespace {

bool is_word_byte(char c) { return ascii::is_letter(c) || ascii::is_digit(c) || c == '_' || (c & 0x80) != 0; }

size_t count_characters(std::string_view text) {
  return text.size() - std::ranges::count_if(text, ascii::is_continuation);
}

size_t quoted_end(std::string_view sql, size_t start) {
  const char quote = sql[start];
  for (size_t at = sql.find(quote, start + 1); at != sql.npos; at = sql.find(quote, at + 2)) {
    if (at + 1 == sql.size() || sql[at + 1] != quote) return at + 1;
  }
  fail_in_filter(sql, start, "this quote is never closed");
}

/// Takes letters too, so that `10px` is one wrong number instead of a number and a name.
size_t number_end(std::string_view sql, size_t start) {
  size_t end = start + 1;
  for (; end < sql.size(); ++end) {
    const bool is_exponent_sign = (sql[end] == '+' || sql[end] == '-') && ascii::to_lower(sql[end - 1]) == 'e';
    if (!is_word_byte(sql[end]) && sql[end] != '.' && !is_exponent_sign) break;
  }
  return end;
}

}  // namespace

bool FilterToken::is(std::string_view spelling) const {
  return (kind == Kind::kWord || kind == Kind::kSymbol) && ascii::equal_ignoring_case(text, spelling);
}

std::string FilterToken::unquoted() const {
  if (kind == Kind::kWord) return std::string(text);
  std::string inside;
  for (size_t i = 1; i + 1 < text.size(); i += text[i] == text.front() ? 2 : 1) inside += text[i];
  return inside;
}

FilterToken read_token(std::string_view sql, size_t position) {
  while (position < sql.size() && ascii::is_space(sql[position])) ++position;
  const std::string_view rest = sql.substr(position);
  const auto token = [&](FilterToken::Kind kind, size_t end) {
    return FilterToken{kind, position, rest.substr(0, end - position)};
  };

  if (rest.empty()) return token(FilterToken::Kind::kEnd, position);
  if (rest[0] == '\'') return token(FilterToken::Kind::kString, quoted_end(sql, position));
  if (rest[0] == '"') return token(FilterToken::Kind::kQuotedName, quoted_end(sql, position));
  if (ascii::is_digit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && ascii::is_digit(rest[1]))) {
    return token(FilterToken::Kind::kNumber, number_end(sql, position));
  }
  if (is_word_byte(rest[0])) {
    return token(FilterToken::Kind::kWord, position + (std::ranges::find_if_not(rest, is_word_byte) - rest.begin()));
  }
  for (const std::string_view pair : {"<=", ">=", "<>", "!=", "=="}) {
    if (rest.starts_with(pair)) return token(FilterToken::Kind::kSymbol, position + 2);
  }
  return token(FilterToken::Kind::kSymbol, position + 1);
}

void fail_in_filter(std::string_view sql, size_t position, std::string_view problem, ErrorCode code) {
  if (position == kNoPosition) fail(code, "in the filter: {}", problem);
  constexpr size_t kContextBytes = 40;
  size_t begin = position - std::min(position, kContextBytes);
  size_t end = std::min(sql.size(), position + kContextBytes);
  while (begin > 0 && ascii::is_continuation(sql[begin])) --begin;
  while (end < sql.size() && ascii::is_continuation(sql[end])) ++end;

  std::string excerpt = begin > 0 ? "..." : "";
  excerpt += sql.substr(begin, position - begin);
  const std::string indent(count_characters(excerpt), ' ');
  excerpt += sql.substr(position, end - position);
  excerpt += end < sql.size() ? "..." : "";
  std::ranges::replace_if(excerpt, [](unsigned char c) { return c < ' '; }, ' ');
  const size_t character = count_characters(sql.substr(0, position)) + 1;
  fail(code, "in the filter at character {}: {}\n  {}\n  {}^", character, problem, excerpt, indent);
}

}  // namespace tailrace
