// Cuts CSV into records and cells, as RFC 4180 has it, with any of the three line ends.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "import/byte_finder.h"

namespace tailrace {

struct CsvDialect {
  char delimiter = ',';
  /// Whether spaces at the start of a cell are only there to look nice, as in `id, name`.
  bool spaced = false;
};

struct Cell {
  std::string_view text;  ///< Without the quotes around it.
  bool quoted = false;
  bool has_doubled_quotes = false;

  /// The text with its doubled quotes made single, in `scratch` if need be.
  std::string_view value(std::string& scratch) const;
};

class CsvSplitter {
 public:
  /// Unless the text `is_last`, a record that no line end follows is left for later.
  CsvSplitter(std::string_view text, CsvDialect dialect, bool is_last)
      : text_(text), dialect_(dialect), is_last_(is_last), finder_(text, {dialect.delimiter, '"', '\n', '\r'}) {}

  /// Moves to the next record, which may be a blank line. Returns false if there is no whole one, or a problem().
  bool next();

  std::span<const Cell> cells() const { return cells_; }

  /// Whether the record has nothing but spaces, and perhaps delimiters.
  bool is_blank() const;

  /// Where the record starts; after the last, where what is left over does.
  size_t position() const { return begin_; }

  /// Where the next record starts.
  size_t end() const { return end_; }

  /// What is wrong with the record at position(); null if nothing is.
  const char* problem() const { return problem_; }

 private:
  static constexpr size_t kNoEnd = SIZE_MAX;

  size_t add_plain_cell(size_t begin, size_t special);
  size_t add_quoted_cell(size_t quote);
  size_t skip_spaces(size_t position) const;

  std::string_view text_;
  CsvDialect dialect_;
  bool is_last_;
  ByteFinder finder_;
  std::vector<Cell> cells_;
  size_t begin_ = 0;
  size_t end_ = 0;
  const char* problem_ = nullptr;
};

}  // namespace tailrace
