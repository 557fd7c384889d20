// Text in cells: joining them into rows, and escaping them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace tailrace::kernels {

/// Cells are read, and output is written, in whole vectors. Both need this many spare bytes after them.
constexpr size_t kCellSlack = 64;

/// A cell of up to this size is copied in one step.
constexpr size_t kShortCell = 32;

/// Borrowed text, which is followed by kCellSlack readable bytes.
struct Cell {
  const char* data;
  size_t size;

  std::string_view view() const { return {data, size}; }
};

/// The size below which a column's cells get the one-step copy, given that `count` of them have `bytes` in all.
/// If they average over 20 bytes, many will exceed kShortCell, and a branch on each one's size would often be
/// mispredicted. The answer is then 0, so that all take the general loop.
constexpr size_t short_below_for(uint64_t bytes, size_t count) { return bytes > 20 * count ? 0 : kShortCell + 1; }

/// What one column adds to each row: fixed text, and then its cell.
struct RowPart {
  Cell before;
  const Cell* cells;
  size_t short_below = 0;  ///< From short_below_for().
};

/// Writes `count` rows, each of them the parts in turn and then `after`, and returns their end.
/// Unless `rows` is null, it receives the text of each.
char* join_rows(std::span<const RowPart> row_parts, Cell after, size_t count, char* out, Cell* rows);

/// An escape is at most this much longer than its byte.
constexpr size_t kEscapeGrowth = 5;

/// How many bytes a JSON string cannot hold as they are: quotes, backslashes and controls.
uint64_t count_json_escapes(Cell text);

/// Writes each cell as a JSON string, in quotes, and points it there. Returns the end.
char* quote_as_json(std::span<Cell> cells, char* out);

/// How many bytes a CSV field cannot hold outside quotes: delimiters, quotes and line breaks.
uint64_t count_csv_specials(Cell text, char delimiter);

/// Writes the cells that are empty or have such bytes as CSV fields in quotes, and points them there. Returns the end.
char* quote_as_csv(std::span<Cell> cells, char delimiter, char* out);

}  // namespace tailrace::kernels
