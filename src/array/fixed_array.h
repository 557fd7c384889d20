#pragma once

#include "array/array.h"
#include "base/search.h"

namespace tailrace {

/// The base of encodings of fixed-width values. One need only read a range; lists of rows and builders are derived.
class FixedArray : public Array {
 public:
  using Array::Array;

  void read_fixed(const Selection& rows, FixedSpan out) const final;

 protected:
  /// Reads a range that is not empty.
  virtual void read_range(RowRange rows, FixedSpan out) const = 0;

  /// Reads a list of rows: by default, by reading the ranges around clusters of them and picking the rows from those.
  virtual void read_list(const Selection& rows, FixedSpan out) const;
};

/// The base of encodings that compute each value from the same row of their children, and whose nulls are the first
/// child's. They pass the selection down, a block at a time.
class RowwiseArray : public Array {
 public:
  RowwiseArray(const char* encoding, TypePtr type, ArrayPtr first_child)
      : Array(encoding, std::move(type), first_child->size()), child_(std::move(first_child)) {}

  Bitmap validity(const Selection& rows) const final { return child_->validity(rows); }
  void read_fixed(const Selection& rows, FixedSpan out) const override;

 protected:
  /// Writes 1 to kBlockRows values, each of `out.width` bytes; see visit_unsigned(). Those of nulls may be anything.
  virtual void read_block(const Selection& rows, FixedSpan out) const = 0;

  const Array& child() const { return *child_; }

 private:
  ArrayPtr child_;
};

/// Calls `visit(block, position)` for slices of at most kBlockRows rows. Those of a range end at multiples of
/// kBlockRows, where packed blocks do.
template <class Visit>
void for_each_aligned_block(const Selection& rows, Visit&& visit) {
  for (uint64_t position = 0; position < rows.size();) {
    const uint64_t to_edge = rows.is_range() ? kBlockRows - rows[position] % kBlockRows : kBlockRows;
    const uint64_t count = std::min(to_edge, rows.size() - position);
    visit(rows.slice(position, count), position);
    position += count;
  }
}

/// Calls `visit(offsets, position)` for each group of a list's rows that lie in one block of `block_rows` rows, a power
/// of two. Blocks start where `row + phase` is a multiple of that.
template <class Visit>
void for_each_cluster(const Selection& list, uint64_t block_rows, uint64_t phase, Visit&& visit) {
  const std::span<const uint32_t> offsets = list.offsets();
  for (uint64_t position = 0; position < offsets.size();) {
    const uint64_t to_edge = block_rows - ((list[position] + phase) & (block_rows - 1));
    const auto candidates = offsets.subspan(position, std::min(to_edge, offsets.size() - position));
    const uint64_t count = count_below(candidates, offsets[position] + to_edge);
    visit(candidates.first(count), position);
    position += count;
  }
}

}  // namespace tailrace
