#include "import/csv_splitter.h"

#include <algorithm>
#include <cstring>

#include "base/ascii.h"
#include "base/error.h"
#include "base/limits.h"
#include "import/text_reader.h"

namespace tailrace {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

bool contains_byte(std::string_view text, std::optional<char> byte) { return byte && text.find(*byte) != kNowhere; }

/// As `text.rfind(byte)`, which the standard library does a byte at a time.
size_t find_last_byte(std::string_view text, char byte) {
#ifdef __linux__
  const void* found = memrchr(text.data(), byte, text.size());
  return found == nullptr ? kNowhere : static_cast<const char*>(found) - text.data();
#else
  return text.rfind(byte);
#endif
}

/// Just past the last line end in `text[begin, end)`; 0 if there is none.
size_t past_last_line_end(std::string_view text, size_t begin, size_t end) {
  const size_t feed = find_last_byte(text.substr(begin, end - begin), '\n');
  const size_t after = feed == kNowhere ? begin : begin + feed + 1;
  const size_t carriage_return = find_last_byte(text.substr(after, end - after), '\r');
  if (carriage_return != kNowhere) return after + carriage_return + 1;
  return feed == kNowhere ? 0 : after;
}

/// The last place that is outside quotes whatever came before; 0 if there is none. That is so after an odd number of
/// quotes that follow ordinary text, as in `abc"`: they either close a cell or are part of one that has no quotes.
size_t find_last_unquoted_place(std::string_view text, const CsvDialect& dialect) {
  for (size_t last = 0; (last = find_last_byte(text, *dialect.quote)) != kNowhere;) {
    const size_t before = text.find_last_not_of(*dialect.quote, last);
    if (before == kNowhere) break;
    const bool may_open = text[before] == dialect.delimiter || ascii::is_space(text[before]);
    if (!may_open && (last - before) % 2 == 1) return last + 1;
    text = text.substr(0, before);
  }
  return 0;
}

bool opens_cell(std::string_view text, size_t quote, const CsvDialect& dialect) {
  while (dialect.spaced && quote > 0 && text[quote - 1] == ' ') --quote;
  return quote == 0 || text[quote - 1] == dialect.delimiter || text[quote - 1] == '\n' || text[quote - 1] == '\r';
}

/// As find_last_csv_record_end(), from a `position` outside quotes on.
size_t find_record_end_after(std::string_view text, size_t position, const CsvDialect& dialect) {
  const char quote = *dialect.quote;
  size_t record_end = 0;
  while (true) {
    const size_t next = std::min(text.find(quote, position), text.size());
    record_end = std::max(record_end, past_last_line_end(text, position, next));
    if (next == text.size()) return record_end;
    position = next + 1;
    if (!opens_cell(text, next, dialect)) continue;
    for (bool is_doubled = true; is_doubled;) {
      const size_t close = text.find(quote, position);
      if (close == kNowhere) return record_end;
      is_doubled = text.substr(close + 1).starts_with(quote);
      position = close + (is_doubled ? 2 : 1);
    }
  }
}

}  // namespace

bool CsvDialect::has_simple_rules_for(std::string_view text) const {
  return !contains_byte(text, escape) && (comment.empty() || !contains_byte(text, comment.front()));
}

bool CsvQuoting::may_have_escapes(std::string_view text) const {
  return contains_byte(text, dialect_.quote) || contains_byte(text, dialect_.escape);
}

char* CsvQuoting::unescape(std::string_view cell, bool is_quoted, char* out) const {
  if (!may_have_escapes(cell)) return static_cast<char*>(std::memmove(out, cell.data(), cell.size())) + cell.size();
  for (size_t i = 0; i < cell.size(); ++i) {
    const bool is_doubled = is_quoted && cell[i] == dialect_.quote;
    if (i + 1 < cell.size() && (is_doubled || (cell[i] == dialect_.escape && dialect_.is_escapable(cell[i + 1])))) ++i;
    *out++ = cell[i];
  }
  return out;
}

CsvSplitter::CsvSplitter(std::string_view text, const CsvDialect& dialect, bool is_last)
    : text_(text),
      dialect_(dialect),
      is_last_(is_last),
      finder_(text, {dialect.delimiter, '\n', '\r', dialect.quote.value_or('\n'), dialect.escape.value_or('\n')}) {}

void CsvSplitter::seek(size_t position) {
  end_ = position;
  finder_.seek(position);
}

bool CsvSplitter::next() {
  cells_.clear();
  problem_ = Problem::kNone;
  if (!skip_comments() || begin_ == text_.size()) return false;

  size_t end = begin_ - 1;  // Of the last cell.
  do {
    const size_t begin = dialect_.spaced ? skip_spaces(end + 1) : end + 1;
    const size_t special = next_special();
    const bool is_quoted = special == begin && special < text_.size() && text_[special] == dialect_.quote;
    end = is_quoted ? add_quoted_cell(begin) : add_plain_cell(begin, special);
    if (cells_.size() > limits::kTextFields) problem_ = Problem::kTooManyFields;
    if (problem_ != Problem::kNone) {
      seek(next_line(text_, begin_));
      return is_last_ || end_ < text_.size();
    }
    if (end == kNoEnd) return false;
  } while (end < text_.size() && text_[end] == dialect_.delimiter);

  if (end == text_.size() && !is_last_) return false;
  if (text_.substr(end).starts_with("\r\n")) end = finder_.next();
  end_ = std::min(end + 1, text_.size());
  return true;
}

/// Returns false if one may go on past the text.
bool CsvSplitter::skip_comments() {
  for (begin_ = end_; !dialect_.comment.empty() && text_.substr(begin_).starts_with(dialect_.comment); begin_ = end_) {
    seek(next_line(text_, begin_));
    if (end_ == text_.size() && !is_last_) return false;
  }
  return true;
}

bool CsvSplitter::is_blank() const {
  const auto is_filler = [&](char c) { return c == dialect_.delimiter || ascii::is_space(c); };
  return std::ranges::all_of(text_.substr(begin_, end_ - begin_), is_filler);
}

/// The next delimiter, quote or line end that is not escaped.
inline size_t CsvSplitter::next_special() {
  size_t special = finder_.next();
  while (dialect_.escape && special < text_.size() && text_[special] == dialect_.escape) {
    if (special + 1 < text_.size() && dialect_.is_escapable(text_[special + 1])) {
      finder_.seek(special + (text_.substr(special + 1).starts_with("\r\n") ? 3 : 2));
    }
    special = finder_.next();
  }
  return special;
}

/// Returns where the cell ends. `special` is the first special byte from `begin` on.
inline size_t CsvSplitter::add_plain_cell(size_t begin, size_t special) {
  while (special < text_.size() && text_[special] == dialect_.quote) special = next_special();  // As in `5" pipe`.
  cells_.push_back({static_cast<uint32_t>(begin), static_cast<uint32_t>(special - begin)});
  return special;
}

size_t CsvSplitter::add_quoted_cell(size_t quote) {
  size_t close = next_special();
  for (; close < text_.size(); close = next_special()) {
    if (text_[close] != dialect_.quote) continue;
    if (!text_.substr(close + 1).starts_with(*dialect_.quote)) break;
    finder_.next();
  }
  const auto has_backslash = [&] { return text_.substr(quote, close + 1 - quote).find("\\\"") != kNowhere; };
  if (close == text_.size()) {
    if (is_last_) problem_ = !dialect_.escape && has_backslash() ? Problem::kEscapedQuote : Problem::kUnclosedQuote;
    return kNoEnd;
  }
  const size_t end = next_special();
  if (skip_spaces(close + 1) != end || (end < text_.size() && text_[end] == dialect_.quote)) {
    problem_ = !dialect_.escape && has_backslash() ? Problem::kEscapedQuote : Problem::kTextAfterQuote;
    return kNoEnd;
  }
  cells_.push_back({static_cast<uint32_t>(quote + 1), static_cast<uint32_t>(close - quote - 1)});
  return end;
}

size_t CsvSplitter::skip_spaces(size_t position) const {
  while (position < text_.size() && text_[position] == ' ' && dialect_.delimiter != ' ') ++position;
  return position;
}

void fail_csv_problem(CsvSplitter::Problem problem, uint64_t line) {
  switch (problem) {
    case CsvSplitter::Problem::kTooManyFields:
      fail(ErrorCode::kLimit, "line {}: the row has more than {} fields", line, limits::kTextFields);
    case CsvSplitter::Problem::kUnclosedQuote:
      fail_corrupt("line {}: a quote is never closed; was the file cut short, or should `quote` be empty?", line);
    case CsvSplitter::Problem::kEscapedQuote:
      fail_corrupt("line {}: a backslash comes before a quote; if that makes the quote text, set `escape` to it", line);
    default:
      fail_corrupt("line {}: text follows a closing quote; write a quote within quotes twice, or make `quote` empty",
                   line);
  }
}

size_t find_last_csv_record_end(std::string_view text, const CsvDialect& dialect) {
  if (!dialect.has_simple_rules_for(text)) {
    CsvSplitter splitter(text, dialect, false);
    while (splitter.next()) {
    }
    return splitter.position();
  }
  if (!contains_byte(text, dialect.quote)) return past_last_line_end(text, 0, text.size());
  while (true) {
    const size_t unquoted = find_last_unquoted_place(text, dialect);
    const size_t record_end = find_record_end_after(text, unquoted, dialect);
    if (record_end != 0 || unquoted == 0) return record_end;
    text = text.substr(0, text.find_last_not_of(*dialect.quote, unquoted - 1) + 1);
  }
}

}  // namespace tailrace
