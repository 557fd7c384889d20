// A block of CSV, cut into a column of cells for each field.
#pragma once

#include <optional>

#include "import/csv_layout.h"

namespace tailrace {

class CsvBlock {
 public:
  /// Throws kCorrupt for a record that is no row of the table, unless it `skips_bad_rows`. The block and the layout
  /// must outlive this.
  CsvBlock(const TextBlock& block, const CsvLayout& layout, const CellRules& rules, bool skips_bad_rows);

  uint64_t rows() const { return rows_; }
  Cells column(size_t field) const { return {{text_, &quoting_}, {cells_.data() + field * capacity_, rows_}}; }

  /// The row of a cell that has text.
  uint64_t row_of(Cell cell) const;

  /// Leaves out the rows whose bit is set, as bad ones.
  void drop(BitView bad_rows);

  const PassedLines& passed_lines() const { return passed_; }

  /// Whether some record takes more than one line.
  bool has_long_records() const { return block_.place().line_ends > records_; }

 private:
  size_t add_regular_rows(CsvSplitter& splitter);
  bool add_regular_row(size_t begin, const uint32_t* separators);
  void add_record(const CsvSplitter& splitter);
  bool has_right_fields(std::span<const Cell> cells) const;
  [[noreturn]] void fail_record(const CsvSplitter& splitter) const;
  void pass_over(PassedOver& lines, size_t position);

  const TextBlock& block_;
  std::string_view text_;
  const CsvLayout& layout_;
  CsvQuoting quoting_;
  bool skips_bad_rows_;
  bool keeps_bare_rows_;
  size_t width_;
  size_t capacity_;
  Vector<Cell> cells_;  // Column after column, with room for capacity_ rows in each.
  uint64_t rows_ = 0;
  uint64_t records_ = 0;  // That end with a line end.
  PassedLines passed_;
};

/// What a block shows of whether quotes that span lines are meant as quotes.
struct QuoteEvidence {
  /// Some cell is quoted because it has to be, and there is no other way to read it.
  bool is_proved = false;

  /// The line of the first record whose lines would each be a row, if its quotes were text.
  std::optional<uint64_t> doubt_line;
};

QuoteEvidence find_quote_evidence(const TextBlock& block, const CsvLayout& layout, const CellRules& rules);

}  // namespace tailrace
