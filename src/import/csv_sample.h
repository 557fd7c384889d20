// The first records of a CSV file, and the dialect that explains them best.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "import/cell_profile.h"
#include "import/csv_splitter.h"
#include "import/text_reader.h"

namespace tailrace {

struct SampleRecord {
  std::vector<Cell> cells;
  size_t begin = 0;
  size_t end = 0;
  CsvSplitter::Problem problem = CsvSplitter::Problem::kNone;
  bool follows_blank = false;
  bool is_note = false;  ///< Starts with "#".
  size_t filled = 0;     ///< Cells with more than spaces.
  size_t used = 0;       ///< Cells up to the last of those.
};

/// The first records that are not blank, as one dialect cuts them. It refers to the reader's text.
class CsvSample {
 public:
  CsvSample(const TextReader& reader, CsvDialect dialect, CellRules rules);

  const CsvDialect& dialect() const { return dialect_; }
  const CellRules& rules() const { return rules_; }
  std::span<const SampleRecord> records() const { return records_; }
  CellText source() const { return {text_, &quoting_}; }

  /// The cell without spaces around it.
  std::string_view trimmed(Cell cell) const { return ascii::trim(source().raw(cell)); }

  /// Where the records that were looked at end.
  size_t end() const { return end_; }

  /// The commonest number of fields in the later half, which a title does not reach. A delimiter at the end of each of
  /// those rows adds none.
  size_t width() const { return width_; }

  /// Whether the record has the table's width, but for empty cells at its end.
  bool spans_table(const SampleRecord& record) const;

  /// What the rows of the later half allow in each column.
  const std::vector<CellProfile>& columns() const;

  bool has_quoted_cell(const SampleRecord& record) const;

  /// Whether the writer is seen to quote: in the first record, or in most.
  bool has_quoting() const;

  /// Greater is better.
  struct Score {
    bool is_table = false;
    int64_t order = 0;       ///< Less for each record that is out of line once the table has begun.
    int64_t explained = 0;   ///< Less for each record before that.
    int64_t tidy_cells = 0;  ///< Less for each cell that has a quote but is not quoted.

    auto operator<=>(const Score&) const = default;
  };
  Score score() const;

 private:
  std::span<const SampleRecord> later_half() const { return records().subspan(records_.size() / 2); }
  void find_width();

  std::string_view text_;
  CsvDialect dialect_;
  CsvQuoting quoting_;
  CellRules rules_;
  std::vector<SampleRecord> records_;
  size_t end_ = 0;
  size_t width_ = 0;
  mutable std::vector<CellProfile> columns_;
};

/// Tries the usual delimiters in place of that of `usual`, which is kept if none makes a table.
/// Throws kInvalidArgument if two do equally well.
CsvSample sample_with_best_delimiter(const TextReader& reader, const CsvDialect& usual, const CellRules& rules,
                                     bool may_drop_quotes);

/// Tries the dialect also without quotes, if it `may_drop_quotes` and its delimiter is one that is often used so.
CsvSample sample_with_best_quoting(const TextReader& reader, const CsvDialect& dialect, const CellRules& rules,
                                   bool may_drop_quotes);

/// Many writers of tab-separated text never quote, and so leave quotes in cells as they are.
inline bool is_often_unquoted(char delimiter) { return delimiter == '\t' || delimiter == '|'; }

}  // namespace tailrace
