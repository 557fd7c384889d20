#pragma once

#include <cstdint>
#include <span>

#include "base/bitmap.h"
#include "base/row_range.h"

namespace tailrace {

/// Rows in strictly ascending order: a range, or a list of indices. Copies and slices share the list.
///
/// A mask becomes a list once, and then serves every column. Rows that repeat or are out of order are a dictionary's
/// codes, not a selection (see take()).
class Selection {
 public:
  /// A list keeps 32-bit distances from one base row, so its first and last rows are at most this far apart.
  static constexpr uint64_t kMaxSpan = UINT32_MAX;

  Selection() = default;
  Selection(RowRange range) : base_(range.begin), size_(range.size()) {}  // Implicit: a range is a selection.

  /// The rows `base + offsets[i]`. A list without gaps becomes a range.
  static Selection from_offsets(uint64_t base, Vector<uint32_t> offsets);

  /// The rows `base + i` whose bit `i` is set.
  static Selection from_mask(BitView mask, uint64_t base = 0);

  uint64_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  bool is_range() const { return offsets_ == nullptr; }
  uint64_t operator[](uint64_t position) const { return base_ + (offsets_ ? offsets_[position] : position); }

  /// From the first row to just past the last.
  RowRange bounds() const { return empty() ? RowRange{} : RowRange{(*this)[0], (*this)[size_ - 1] + 1}; }

  /// Of a list, whose rows are `base() + offsets()[i]` in wrapping arithmetic.
  uint64_t base() const { return base_; }
  std::span<const uint32_t> offsets() const { return {offsets_, size_}; }

  /// The `count` rows from the one at `position` on.
  Selection slice(uint64_t position, uint64_t count) const;

  /// How many of the rows are below `row`.
  uint64_t rank(uint64_t row) const;

  /// Those of the rows that lie in `range`.
  Selection within(RowRange range) const;

  /// The same rows, numbered as in a part that starts at row `origin`, or in a whole of which this starts there.
  Selection minus(uint64_t origin) const { return plus(0 - origin); }
  Selection plus(uint64_t origin) const;

  /// The rows at `positions` within this selection: one selection applied after another.
  Selection pick(const Selection& positions) const;

  /// The rows whose bit is set in `keep`, which has one for each.
  Selection filter(BitView keep) const { return pick(from_mask(keep)); }

  /// Calls `visit(block, position)` for consecutive slices of at most `block_size` rows.
  template <class Visit>
  void for_each_block(uint64_t block_size, Visit&& visit) const {
    for (uint64_t position = 0; position < size_; position += block_size) {
      visit(slice(position, std::min(block_size, size_ - position)), position);
    }
  }

 private:
  uint64_t base_ = 0;
  uint64_t size_ = 0;
  const uint32_t* offsets_ = nullptr;
  Buffer list_;  // Keeps offsets_ alive.
};

}  // namespace tailrace
