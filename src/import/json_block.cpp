#include "import/json_block.h"

#include <algorithm>

#include "kernels/text_structure.h"

namespace tailrace {
namespace {

constexpr std::string_view kJsonSpaces = " \n\r\t";

/// How many bytes of its line come before `position`.
size_t column_of(std::string_view text, size_t position) {
  return position - (text.substr(0, position).find_last_of("\r\n") + 1);
}

size_t indentation_at(std::string_view text, size_t line) {
  return std::min(text.find_first_not_of(" \t", line), text.size()) - line;
}

}  // namespace

JsonBlock::JsonBlock(const TextBlock& block, const JsonLayout& layout) : block_(block), layout_(layout) {
  parse();
  if (!layout.skips_bad_rows) return;
  // A bad row spoils the tree, which is then made again without it.
  if (!skipped_.empty()) parse();
  const size_t malformed = skipped_.size();
  find_unreadable_rows();
  if (skipped_.size() > malformed) parse();
  if (!skipped_.empty()) bad_rows_ = {skipped_.size(), block.line_of(skipped_.front().begin)};
}

/// Makes the tree of all rows but those in skipped_, and adds to those any that are malformed.
void JsonBlock::parse() {
  const std::string_view text = block_.text();
  JsonParser parser(text, layout_.given->is_complete());
  root_ = {};
  std::vector<Span> bad;
  auto skipped = skipped_.begin();
  State state = !layout_.is_array         ? State::kSequence
                : block_.place().is_first ? State::kOutsideArray
                                          : State::kArrayItem;
  for (size_t position = 0; position < text.size();) {
    const char c = text[position];
    if (is_json_space(c)) {
      ++position;
    } else if (state == State::kOutsideArray || state == State::kArrayItem || (c == ']' && state != State::kSequence)) {
      state = pass_punctuation(state, position++);
    } else {
      const bool is_skipped = skipped != skipped_.end() && skipped->begin == position;
      position = is_skipped ? (skipped++)->end : add_row(parser, position, bad);
      if (state != State::kSequence) state = State::kArrayItem;
    }
  }
  if (block_.place().is_last && state != State::kSequence && state != State::kOutsideArray) {
    fail_corrupt("line {}: the array is never closed; was the file cut short?", block_.line_of(text.size()));
  }
  skipped_.insert(skipped_.end(), bad.begin(), bad.end());
}

/// Returns where the row ends.
size_t JsonBlock::add_row(JsonParser& parser, size_t position, std::vector<Span>& bad) {
  try {
    return parser.add_row(position, root_, *layout_.given);
  } catch (const JsonProblem& problem) {
    if (!layout_.skips_bad_rows || problem.code != ErrorCode::kCorrupt) fail_row(position, problem);
    // In an array, only an item that is still JSON shows where the next starts.
    const std::optional<size_t> end = layout_.is_array ? parser.find_value_end(position) : end_of_bad_row(position);
    if (!end) fail_row(position, problem);
    bad.push_back({position, *end});
    return *end;
  }
}

JsonBlock::State JsonBlock::pass_punctuation(State state, size_t position) const {
  const char c = block_.text()[position];
  // Arrays may follow one another, as when files have been joined.
  if (c == '[' && state == State::kOutsideArray) return State::kArrayOpened;
  if (c == ',' && state == State::kArrayItem) return State::kArrayComma;
  if (c == ']' && (state == State::kArrayOpened || state == State::kArrayItem)) return State::kOutsideArray;
  const uint64_t line = block_.line_of(position);
  if (state == State::kArrayComma) {
    fail_corrupt("line {}: a comma follows the last object, which JSON does not allow", line);
  }
  const std::string_view rest = block_.text().substr(position);
  fail_corrupt("line {}: expected {}, found \"{:.20}\"", line,
               state == State::kOutsideArray ? "nothing after the array" : R"("," or "]")",
               rest.substr(0, rest.find_first_of("\r\n")));
}

/// The rest of its line, and the lines after it that are indented further or only close it, are part of a bad row.
size_t JsonBlock::end_of_bad_row(size_t position) const {
  const std::string_view text = block_.text();
  const size_t indentation = indentation_at(text, position - column_of(text, position));
  size_t line = next_line(text, position);
  while (line < text.size()) {
    const size_t spaces = indentation_at(text, line);
    if (spaces <= indentation && !text.substr(line + spaces).starts_with('}')) break;
    line = next_line(text, line);
  }
  return line;
}

void JsonBlock::find_unreadable_rows() {
  const std::span<const Cell> rows = root_.cells;
  Bitmap is_bad(rows.size(), false);
  const auto note = [&](Cell cell, const auto&) {
    is_bad.set(std::ranges::upper_bound(rows, cell.begin, {}, &Cell::begin) - rows.begin() - 1, true);
  };
  for (const auto& column : root_.fields) {
    if (column->given != nullptr) parse_json_node(*column, layout_.given->find(column->key), source(), note);
  }
  is_bad.view().for_each(
      true, [&](uint64_t row) { skipped_.push_back({rows[row].begin, rows[row].begin + rows[row].size}); });
  std::ranges::sort(skipped_, {}, &Span::begin);
}

void JsonBlock::fail_row(size_t row, const JsonProblem& problem) const {
  const std::string_view text = block_.text();
  const uint64_t first_line = block_.line_of(row);
  const uint64_t line = block_.line_of(problem.position);
  const bool meets_next_row = line > first_line && text.substr(problem.position).starts_with('{') &&
                              column_of(text, problem.position) <= column_of(text, row);
  if (problem.code == ErrorCode::kCorrupt && (problem.position >= text.size() || meets_next_row)) {
    fail_corrupt("line {}: this object is never closed; was it cut short?", first_line);
  }
  if (line == first_line) fail(problem.code, "line {}: {}", line, problem.message);
  fail(problem.code, "line {}: {}, in the object that starts on line {}", line, problem.message, first_line);
}

size_t find_last_json_row_end(std::string_view text, const JsonLayout& layout) {
  // No string has a line end in it, and within a row a comma would come between two objects. So "}", a line end and "{"
  // lie between rows, and show that without a look at all that came before.
  for (size_t end = layout.is_array ? 0 : text.size(); end > 0;) {
    const size_t line_end = text.substr(0, end).rfind('\n');
    if (line_end == text.npos) break;
    const size_t next = text.find_first_not_of(kJsonSpaces, line_end);
    end = text.find_last_not_of(kJsonSpaces, line_end) + 1;
    if (end > 0 && text[end - 1] == '}' && next != text.npos && text[next] == '{') return end;
  }
  return kernels::find_json_object_ends(text).last;
}

}  // namespace tailrace
