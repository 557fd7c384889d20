#include "import/csv_block.h"

#include <algorithm>

#include "import/csv_sample.h"
#include "kernels/text_structure.h"

namespace tailrace {
namespace {

/// How many rows a block can have, as an odd number of cache lines so that columns do not compete for places in cache.
size_t row_capacity(const TextBlock& block, const CsvLayout& layout) {
  constexpr size_t kCellsPerLine = 8;
  const size_t most =
      std::min<uint64_t>(block.place().line_ends, block.text().size() / std::max<size_t>(layout.required_fields, 1)) +
      1;
  return most < 4 * kCellsPerLine ? most : (ceil_div(most, kCellsPerLine) | 1) * kCellsPerLine;
}

/// Whether the lines of a record would each be a row if its quotes were text. Between commas or semicolons, writers do
/// quote, so there it takes a column with numbers or dates on every line too.
bool may_be_merged_rows(std::string_view record, const CsvLayout& layout, const CellRules& rules) {
  CsvDialect unquoted = layout.dialect;
  unquoted.quote.reset();
  std::vector<CellProfile> columns(layout.names.size(), CellProfile(rules));
  std::vector<bool> is_typed(columns.size(), true);
  size_t lines = 0;
  for (CsvSplitter splitter(record, unquoted, true); splitter.next(); ++lines) {
    if (splitter.cells().size() != columns.size()) return false;
    for (size_t i = 0; i < columns.size(); ++i) {
      const std::string_view text = ascii::trim(record.substr(splitter.cells()[i].begin, splitter.cells()[i].size));
      if (!text.empty()) columns[i].add_value(text, 0, rules);
      is_typed[i] = is_typed[i] && !text.empty() && columns[i].has_typed_values();
    }
  }
  return lines > 1 && columns.size() > 1 &&
         (is_often_unquoted(unquoted.delimiter) || std::ranges::count(is_typed, true) > 0);
}

}  // namespace

CsvBlock::CsvBlock(const TextBlock& block, const CsvLayout& layout, const CellRules& rules, bool skips_bad_rows)
    : block_(block),
      text_(block.text()),
      layout_(layout),
      quoting_(layout.dialect),
      skips_bad_rows_(skips_bad_rows),
      keeps_bare_rows_(rules.is_listed("")),
      width_(layout.names.size()),
      capacity_(row_capacity(block, layout)),
      cells_(width_ * capacity_) {
  CsvSplitter splitter(text_, layout.dialect, true);
  if (width_ > 0 && !layout.dialect.spaced && layout.dialect.has_simple_rules_for(text_)) {
    splitter.seek(add_regular_rows(splitter));
  }
  while (splitter.next()) add_record(splitter);
}

/// The fast path, in which vector code finds the separators. It hands odd records to the splitter, and ends where a
/// quote is out of place, or at the last rows. Returns where the rest starts.
size_t CsvBlock::add_regular_rows(CsvSplitter& splitter) {
  constexpr size_t kStepBytes = 16 * kKiB;  // With its separators, that stays in the L1 cache.
  kernels::CsvScan scan{layout_.dialect.delimiter, layout_.dialect.quote};
  Vector<uint32_t> separators;
  size_t begin = 0;
  while (scan.position < text_.size()) {
    const size_t found = kernels::find_csv_separators(text_, kStepBytes, scan, separators.room_for(kStepBytes));
    if (!scan.is_regular) break;
    separators.resize(separators.size() + found);

    const uint32_t* next = separators.begin();
    const uint32_t* const end = separators.end();
    while (true) {
      while (next != end && *next < begin) ++next;
      if (static_cast<size_t>(end - next) <= width_) break;
      if (add_regular_row(begin, next)) {
        next += width_;
        if (text_[next[-1]] == scan.delimiter) ++next;
        begin = next[-1] + 1;
        begin += load<uint16_t>(&text_[begin - 1]) == load<uint16_t>("\r\n");
      } else {
        splitter.seek(begin);
        splitter.next();
        add_record(splitter);
        begin = splitter.end();
      }
    }
    std::memmove(separators.data(), next, (end - next) * sizeof(uint32_t));
    separators.resize(end - next);
  }
  return begin;
}

/// Adds the record at `begin` if it has the table's fields, perhaps with a delimiter after them, and is not blank.
inline bool CsvBlock::add_regular_row(size_t begin, const uint32_t* separators) {
  const char* const text = text_.data();
  const char delimiter = layout_.dialect.delimiter;
  const size_t width = width_;
  const size_t capacity = capacity_;
  const uint32_t last = separators[width - 1];
  const auto is_filler = [&](char c) { return c == delimiter || ascii::is_space(c); };
  if (std::all_of(text + begin, text + last, is_filler)) return false;
  if (rows_ == capacity) return false;
  if (text[last] == delimiter && (separators[width] != last + 1 || text[last + 1] == delimiter)) return false;

  const char quote = layout_.dialect.quote.value_or(0);
  const uint32_t has_quotes = layout_.dialect.quote.has_value();
  Cell* out = cells_.data() + rows_;
  size_t delimiters = 0;
  auto from = static_cast<uint32_t>(begin);
  for (size_t field = 0; field < width; ++field, out += capacity) {
    const uint32_t to = separators[field];
    const uint32_t quotes = (text[from] == quote) & has_quotes;
    *out = {from + quotes, to - from - 2 * quotes};
    delimiters += text[to] == delimiter;
    from = to + 1;
  }
  if (delimiters - (text[last] == delimiter) != width - 1) return false;
  ++rows_;
  ++records_;
  return true;
}

void CsvBlock::add_record(const CsvSplitter& splitter) {
  const std::span<const Cell> cells = splitter.cells();
  const char last = text_[splitter.end() - 1];
  records_ += last == '\n' || last == '\r';
  const bool is_sound = splitter.problem() == CsvSplitter::Problem::kNone;
  if (is_sound && splitter.is_blank()) {
    // In a table of one column, a blank line is how a null is written.
    const bool is_row = cells.size() == width_ && (width_ == 1 || keeps_bare_rows_);
    if (!is_row && cells.size() > 1) pass_over(passed_.bare_rows, splitter.position());
    if (!is_row) return;
  }
  if (!is_sound || !has_right_fields(cells)) {
    if (!skips_bad_rows_) fail_record(splitter);
    return pass_over(passed_.bad_rows, splitter.position());
  }
  for (size_t field = 0; field < width_; ++field) {
    cells_[field * capacity_ + rows_] = field < cells.size() ? cells[field] : Cell{};
  }
  ++rows_;
}

bool CsvBlock::has_right_fields(std::span<const Cell> cells) const {
  if (cells.size() <= width_) return cells.size() >= layout_.required_fields;
  return std::ranges::all_of(cells.subspan(width_), [](Cell cell) { return cell.size == 0; });
}

void CsvBlock::fail_record(const CsvSplitter& splitter) const {
  const uint64_t line = block_.line_of(splitter.position());
  if (splitter.problem() != CsvSplitter::Problem::kNone) fail_csv_problem(splitter.problem(), line);
  const size_t found = splitter.cells().size();
  if (found > width_) {
    fail_corrupt("line {}: expected {} {}, found {}; are quotes missing, or is `delimiter` or `skip_rows` needed?",
                 line, width_, width_ == 1 ? "field" : "fields", found);
  }
  const bool is_cut = block_.place().is_last && splitter.end() == text_.size();
  fail_corrupt("line {}: expected {} fields, found {}; {}`bad_rows` can skip such rows", line, layout_.required_fields,
               found, is_cut ? "is it a footer, or was the file cut short? " : "");
}

void CsvBlock::pass_over(PassedOver& lines, size_t position) {
  if (lines.count++ == 0) lines.first_line = block_.line_of(position);
}

uint64_t CsvBlock::row_of(Cell cell) const {
  const std::span<const Cell> first = column(0).cells;
  return std::ranges::upper_bound(first, cell.begin, {}, &Cell::begin) - first.begin() - 1;
}

void CsvBlock::drop(BitView bad_rows) {
  PassedOver dropped;
  bad_rows.for_each(true, [&](uint64_t row) { pass_over(dropped, cells_[row].begin); });
  if (dropped.count == 0) return;
  passed_.bad_rows.add(dropped);
  for (size_t field = 0; field < width_; ++field) {
    Cell* const cells = cells_.data() + field * capacity_;
    size_t kept = 0;
    bad_rows.for_each(false, [&](uint64_t row) { cells[kept++] = cells[row]; });
  }
  rows_ -= dropped.count;
}

QuoteEvidence find_quote_evidence(const TextBlock& block, const CsvLayout& layout, const CellRules& rules) {
  const CsvQuoting quoting(layout.dialect);
  const CellText source{block.text(), &quoting};
  const auto needs_quotes = [&](Cell cell) {
    return source.is_quoted(cell) &&
           std::ranges::any_of(source.raw(cell), [&](char c) { return layout.dialect.is_escapable(c); });
  };
  QuoteEvidence evidence;
  for (CsvSplitter splitter(block.text(), layout.dialect, true); !evidence.is_proved && splitter.next();) {
    if (splitter.problem() != CsvSplitter::Problem::kNone || std::ranges::none_of(splitter.cells(), needs_quotes))
      continue;
    const std::string_view record = block.text().substr(splitter.position(), splitter.end() - splitter.position());
    evidence.is_proved = !may_be_merged_rows(record, layout, rules);
    if (!evidence.is_proved && !evidence.doubt_line) evidence.doubt_line = block.line_of(splitter.position());
  }
  return evidence;
}

}  // namespace tailrace
