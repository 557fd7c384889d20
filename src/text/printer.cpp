#include "text/printer.h"

namespace tailrace::text {
namespace {

/// A row takes a little from every column in turn, which is more streams than the hardware's prefetcher follows.
/// Unless it is inlined, g++ sees a function without effects and drops the call.
[[gnu::always_inline]] inline void prefetch_next_block(const Column& column, RowRange rows) {
  constexpr uint64_t kCacheLine = 64;
  const uint64_t width = column.values.size() / column.size;
  const uint64_t end = std::min(column.size, rows.end + kBlockCells) * width;
  for (uint64_t at = rows.end * width; at < end; at += kCacheLine) __builtin_prefetch(column.values.data() + at, 0, 2);
}

}  // namespace

Cell null_cell(const Style& style) {
  static constexpr ConstantText kNull("null");
  static constexpr ConstantText kNothing("");
  return style.is_json() ? kNull.cell() : kNothing.cell();
}

Cells Printer::print(const Column& column, RowRange rows) {
  prefetch_next_block(column, rows);
  Cells cells = print_values(column, rows);
  if (column.validity.empty()) return cells;
  const BitView valid = column.valid_bits().slice(rows.begin, rows.size());
  if (cells.brackets && valid.count_set() < rows.size()) cells = gather(cells, bracketed_);
  const Cell null = null_cell(style_);
  valid.for_each(false, [&](uint64_t row) { cells.cells[row] = null; });
  cells.bytes += rows.size() * null.size;
  return cells;
}

Cells gather(Cells cells, Vector<char>& text) {
  const size_t each_side = cells.brackets ? 1 : 0;
  const char brackets[2 + kernels::kCellSlack] = {cells.brackets.open, cells.brackets.close};
  kernels::RowPart row_part = cells.row_part();
  row_part.before = {brackets, each_side};
  char* out = reuse(text, cells.bytes + 2 * cells.cells.size());
  const char* end =
      kernels::join_rows({&row_part, 1}, {brackets + 1, each_side}, cells.cells.size(), out, cells.cells.data());
  return {cells.cells, static_cast<uint64_t>(end - out)};
}

}  // namespace tailrace::text
