// Reading a column's cells of text several at a time, where they are short and spelt as programs spell them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace tailrace::kernels {

struct TextRange {
  uint32_t begin = 0;
  uint32_t size = 0;
};

/// A word has a bit for each cell of a group.
constexpr size_t kGroupCells = 64;

/// Up to kGroupCells cells. 32 bytes from the start of each can be read.
struct CellGroup {
  const char* text;
  std::span<const TextRange> cells;
};

/// A bit for each shape that cells have had. Cells of one shape differ only in their digits, as "12.50" and "31.75" do.
using SeenShapes = std::array<uint64_t, 4>;

/// The cells of a group that got no value.
struct UnreadCells {
  uint64_t empty = 0;
  /// Those that are spelt otherwise, and the first of each shape, from which the caller may have something to learn.
  uint64_t left = 0;
};

// Each writes a value for every cell, 0 for those that are empty, and may overwrite 64 bytes after the last.

/// Up to 15 digits, perhaps after a minus sign. Only "0" itself starts with a zero.
UnreadCells read_plain_integers(CellGroup group, SeenShapes& seen, int64_t* out);

/// Up to seven digits on either side of an optional `mark`, perhaps after a minus sign. Gives the nearest doubles.
UnreadCells read_plain_doubles(CellGroup group, char mark, SeenShapes& seen, double* out);

/// "2026-03-25", from 1700 to 2199, as days since 1970.
UnreadCells read_plain_dates(CellGroup group, SeenShapes& seen, int32_t* out);

/// Such a date, a space or "T", "18:30:05", and perhaps up to six digits of a fraction and a "Z", as microseconds.
UnreadCells read_plain_timestamps(CellGroup group, SeenShapes& seen, int64_t* out);

}  // namespace tailrace::kernels
