#include "import/csv_splitter.h"

#include <algorithm>

#include "base/ascii.h"
#include "base/limits.h"

namespace tailrace {

std::string_view Cell::value(std::string& scratch) const {
  if (!has_doubled_quotes) return text;
  scratch.clear();
  for (size_t i = 0; i < text.size(); i += text[i] == '"' ? 2 : 1) scratch += text[i];
  return scratch;
}

bool CsvSplitter::next() {
  begin_ = end_;
  cells_.clear();
  if (begin_ == text_.size()) return false;

  size_t end = begin_ - 1;  // Of the last cell.
  do {
    const size_t begin = dialect_.spaced ? skip_spaces(end + 1) : end + 1;
    const size_t special = finder_.next();
    const bool is_quoted = special == begin && special < text_.size() && text_[special] == '"';
    end = is_quoted ? add_quoted_cell(begin) : add_plain_cell(begin, special);
    if (cells_.size() > limits::kTextFields) problem_ = "the row has more fields than a table may have";
    if (end == kNoEnd || problem_ != nullptr) return false;
  } while (end < text_.size() && text_[end] == dialect_.delimiter);

  if (end == text_.size() && !is_last_) return false;
  if (text_.substr(end).starts_with("\r\n")) end = finder_.next();
  end_ = std::min(end + 1, text_.size());
  return true;
}

bool CsvSplitter::is_blank() const {
  return std::ranges::all_of(cells_, [](const Cell& cell) { return !cell.quoted && ascii::trim(cell.text).empty(); });
}

/// Returns where the cell ends. `special` is the first special byte from `begin` on.
inline size_t CsvSplitter::add_plain_cell(size_t begin, size_t special) {
  while (special < text_.size() && text_[special] == '"') special = finder_.next();  // As in `5" pipe`.
  cells_.emplace_back().text = {text_.data() + begin, special - begin};
  return special;
}

size_t CsvSplitter::add_quoted_cell(size_t quote) {
  bool has_doubled_quotes = false;
  size_t close = finder_.next();
  for (; close < text_.size(); close = finder_.next()) {
    if (text_[close] != '"') continue;
    if (!text_.substr(close).starts_with("\"\"")) break;
    has_doubled_quotes = true;
    finder_.next();
  }
  if (close == text_.size()) {
    if (is_last_) problem_ = "a quote is never closed; was the file cut short?";
    return kNoEnd;
  }

  const size_t end = finder_.next();
  if (skip_spaces(close + 1) == end && (end == text_.size() || text_[end] != '"')) {
    cells_.push_back({text_.substr(quote + 1, close - quote - 1), true, has_doubled_quotes});
    return end;
  }
  if (dialect_.delimiter != '\t') {
    problem_ = "text follows a closing quote; inside quotes, a quote is written twice";
    return kNoEnd;
  }
  // Many writers of tab-separated values never quote, so this one is part of the text.
  finder_.seek(quote);
  return add_plain_cell(quote, finder_.next());
}

size_t CsvSplitter::skip_spaces(size_t position) const {
  while (position < text_.size() && text_[position] == ' ' && dialect_.delimiter != ' ') ++position;
  return position;
}

}  // namespace tailrace
