// Cells: the texts of single values, which CSV and JSON are both cut into, a column at a time.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "kernels/plain_cells.h"

namespace tailrace {

/// A part of a block's text, without any quotes around it. A value that is absent has no bytes, and begins at 0.
using Cell = kernels::TextRange;

/// How a format puts any text into a cell.
class Quoting {
 public:
  virtual ~Quoting() = default;

  virtual std::optional<char> quote() const = 0;

  /// If false, unescape() would change nothing of `text`, which may be many cells end to end.
  virtual bool may_have_escapes(std::string_view text) const = 0;

  /// Writes what a cell stands for, which is never longer, and returns its end. `out` may be at or before the cell.
  virtual char* unescape(std::string_view cell, bool is_quoted, char* out) const = 0;
};

/// The text that cells lie in.
struct CellText {
  std::string_view text;
  const Quoting* quoting;

  std::string_view raw(Cell cell) const { return {text.data() + cell.begin, cell.size}; }
  bool is_quoted(Cell cell) const { return cell.begin > 0 && text[cell.begin - 1] == quoting->quote(); }

  /// What the cell stands for, in `scratch` if need be.
  std::string_view value(Cell cell, std::string& scratch) const {
    if (!quoting->may_have_escapes(raw(cell))) return raw(cell);
    scratch.resize(cell.size);
    return {scratch.data(), quoting->unescape(raw(cell), is_quoted(cell), scratch.data())};
  }
};

/// A column of a block. kSlackBytes after the text can be read.
struct Cells : CellText {
  std::span<const Cell> cells;

  size_t size() const { return cells.size(); }
};

}  // namespace tailrace
