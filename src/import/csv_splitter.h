// Cuts CSV into records and cells, as RFC 4180 has it, with any of the three line ends.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "import/byte_finder.h"
#include "import/cells.h"

namespace tailrace {

struct CsvDialect {
  char delimiter = ',';
  std::optional<char> quote = '"';
  /// Makes text of a quote, a delimiter, a line end or itself. Before any other character it is text itself.
  std::optional<char> escape;
  /// A line that starts with this is no record, unless it is empty.
  std::string comment;
  /// Whether spaces at the start of a cell are only there to look nice, as in `id, name`.
  bool spaced = false;

  bool is_escapable(char c) const { return c == quote || c == escape || c == delimiter || c == '\n' || c == '\r'; }

  /// Whether quotes, delimiters and line ends alone give `text` its structure.
  bool has_simple_rules_for(std::string_view text) const;
};

class CsvQuoting final : public Quoting {
 public:
  explicit CsvQuoting(CsvDialect dialect) : dialect_(std::move(dialect)) {}

  std::optional<char> quote() const override { return dialect_.quote; }
  bool may_have_escapes(std::string_view text) const override;
  char* unescape(std::string_view cell, bool is_quoted, char* out) const override;

 private:
  CsvDialect dialect_;
};

/// Takes a record at a time, in any dialect.
class CsvSplitter {
 public:
  enum class Problem { kNone, kUnclosedQuote, kTextAfterQuote, kEscapedQuote, kTooManyFields };

  /// Unless the text `is_last`, a record that no line end follows is left for later. `dialect` must outlive this.
  CsvSplitter(std::string_view text, const CsvDialect& dialect, bool is_last);

  /// Moves to the next record, which may be a blank line. Returns false if there is no whole one.
  /// A record with a problem() has no cells to speak of, and is taken to end with its first line.
  bool next();

  /// Makes next() go on with the record that starts at `position`.
  void seek(size_t position);

  std::span<const Cell> cells() const { return cells_; }

  /// Whether the record has nothing but spaces, and perhaps delimiters.
  bool is_blank() const;

  /// Where the record starts; after the last, where what is left over does.
  size_t position() const { return begin_; }

  /// Where the next record starts.
  size_t end() const { return end_; }

  Problem problem() const { return problem_; }

 private:
  static constexpr size_t kNoEnd = SIZE_MAX;

  bool skip_comments();
  size_t next_special();
  size_t add_plain_cell(size_t begin, size_t special);
  size_t add_quoted_cell(size_t quote);
  size_t skip_spaces(size_t position) const;

  std::string_view text_;
  const CsvDialect& dialect_;
  bool is_last_;
  ByteFinder finder_;
  std::vector<Cell> cells_;
  size_t begin_ = 0;
  size_t end_ = 0;
  Problem problem_ = Problem::kNone;
};

[[noreturn]] void fail_csv_problem(CsvSplitter::Problem problem, uint64_t line);

/// Where the last whole record ends in a text that starts with one; 0 if none does. It mostly looks only at the end.
size_t find_last_csv_record_end(std::string_view text, const CsvDialect& dialect);

}  // namespace tailrace
