// Printers turn a column into cells of text, a block at a time, so that the type is looked at once for each block and
// the text is still in the L1 cache when it is joined into rows.
#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "array/column.h"
#include "base/row_range.h"
#include "kernels/cells.h"

namespace tailrace::text {

using kernels::Cell;

static_assert(kernels::kCellSlack <= kSlackBytes, "a Cell may lie anywhere in a Vector");

/// The most rows that are printed at once.
constexpr uint64_t kBlockCells = 128;

enum class Dialect : uint8_t {
  kJson,
  kCube,
  kCsv,
  kBare,  ///< CSV's spellings, never quoted.
};

struct Style {
  Dialect dialect = Dialect::kJson;
  bool quote_big_numbers = false;  ///< In JSON.
  char delimiter = ',';            ///< In CSV.
  bool guard_formulas = false;     ///< In CSV.
  bool refuse_formulas = false;    ///< In CSV. It is done to finished rows, since a dictionary may have unused entries.
  bool time_member = false;        ///< In Cube: text that names a datetime is rewritten.

  bool is_json() const { return dialect == Dialect::kJson || dialect == Dialect::kCube; }
};

/// Characters that belong around every cell of a block, or zeros. Whoever joins the cells adds them to the fixed text
/// in between, which is free, and so a string can be copied straight from its column.
struct Brackets {
  char open = 0;
  char close = 0;

  explicit operator bool() const { return open != 0; }
};

constexpr Brackets kQuotes{'"', '"'};

struct Cells {
  std::span<Cell> cells;
  uint64_t bytes = 0;  ///< At least the sum of their sizes.
  Brackets brackets = {};

  kernels::RowPart row_part() const { return {{}, cells.data(), kernels::short_below_for(bytes, cells.size())}; }
};

/// Up to eight bytes of text that a Cell can point to for good.
class ConstantText {
 public:
  constexpr explicit ConstantText(std::string_view text) : size_(text.size()) { std::ranges::copy(text, text_); }
  Cell cell() const { return {text_, size_}; }

 private:
  char text_[8 + kernels::kCellSlack] = {};
  size_t size_;
};

/// "null" in JSON, and otherwise no text.
Cell null_cell(const Style& style);

/// Prints columns of one field. It keeps its buffers from call to call, so each thread needs its own.
class Printer {
 public:
  explicit Printer(const Style& style) : style_(style) {}
  Printer(const Printer&) = delete;
  Printer& operator=(const Printer&) = delete;
  virtual ~Printer() = default;

  /// From 1 to kBlockCells rows of a column in printed_form(). The result lasts until the next call, or the column's
  /// end.
  Cells print(const Column& column, RowRange rows);

 protected:
  /// Null rows are printed like any other, from whatever they hold, and replaced afterwards.
  virtual Cells print_values(const Column& column, RowRange rows) = 0;

  const Style& style() const { return style_; }

 private:
  Style style_;
  Vector<char> bracketed_;
};

using PrinterPtr = std::unique_ptr<Printer>;

/// Room for `count` values in a buffer whose contents are no longer needed.
template <class T>
T* reuse(Vector<T>& buffer, uint64_t count) {
  buffer.clear();
  return buffer.room_for(count);
}

/// Copies the cells end to end into `text`, with their brackets.
Cells gather(Cells cells, Vector<char>& text);

inline Cells apply_brackets(Cells cells, Vector<char>& text) { return cells.brackets ? gather(cells, text) : cells; }

/// Makes `count` cells with `print(out, index)`, which returns the end of its text. `bytes` is enough for all of them.
template <class Print>
Cells print_each(uint64_t count, uint64_t bytes, Vector<Cell>& cell_buffer, Vector<char>& text, Print print) {
  const std::span cells(reuse(cell_buffer, count), count);
  char* out = reuse(text, bytes);
  for (uint64_t i = 0; i < count; ++i) {
    char* end = print(out, i);
    cells[i] = {out, static_cast<size_t>(end - out)};
    out = end;
  }
  return {cells, static_cast<uint64_t>(out - text.data())};
}

/// Calls `visit(block)` for consecutive ranges of at most kBlockCells rows.
template <class Visit>
void for_each_block(RowRange rows, Visit&& visit) {
  for (uint64_t begin = rows.begin; begin < rows.end; begin += kBlockCells) {
    visit(RowRange{begin, std::min(rows.end, begin + kBlockCells)});
  }
}

}  // namespace tailrace::text
