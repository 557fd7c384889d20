// Joining cells, across columns or along one.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "text/printer.h"

namespace tailrace::text {

/// Joins blocks of cells into rows, with fixed text around them.
class RowJoiner {
 public:
  /// `fixed` has the text before each of a row's cells, and then that after the last.
  explicit RowJoiner(std::span<const std::string> fixed);

  /// Gives the cells at one position of the next rows. They must last until append_rows().
  void set(size_t position, const Cells& cells);

  /// Unless `rows` is null, it receives the text of each row, which lasts until `out` next grows.
  void append_rows(uint64_t count, Vector<char>& out, Cell* rows = nullptr);

 private:
  /// Fixed text, with a spare byte on each side for the brackets of its neighbours.
  struct Gap {
    char* text;
    size_t size;
    char close_before = 0;
    char open_after = 0;

    Cell with_brackets() const;
  };

  Vector<char> fixed_;
  std::vector<Gap> gaps_;
  std::vector<kernels::RowPart> row_parts_;
  uint64_t cell_bytes_ = 0;
};

/// The text of any number of a column's rows, end to end, each with a separator before it.
class JoinedCells {
 public:
  explicit JoinedCells(const std::string& separator);

  void print(Printer& printer, const Column& column, RowRange rows);

  /// From the separator of the `begin`-th row that was printed, up to that of the `end`-th.
  Cell between(uint64_t begin, uint64_t end) const { return {&text_[starts_[begin]], starts_[end] - starts_[begin]}; }
  uint64_t bytes() const { return text_.size(); }

 private:
  RowJoiner joiner_;
  Vector<char> text_;
  Vector<uint64_t> starts_;
};

}  // namespace tailrace::text
