#pragma once

#include <span>

#include "array/fixed_array.h"
#include "array/stored_bytes.h"

namespace tailrace {

/// Offsets that cut something of `limit` units into rows: strings from bytes or codes, or lists from elements.
class Offsets {
 public:
  /// Where from 1 to kBlockRows rows lie. They have been checked to ascend and to stay inside.
  struct Block {
    uint64_t position;  ///< Of its first row among those asked for.
    size_t count;
    RowRange span;                                ///< Under 2^31 long, unless it is one row's.
    alignas(64) uint32_t starts[kBlockRows + 1];  ///< From the start of the span.
    alignas(64) uint32_t sizes[kBlockRows];

    std::span<const uint32_t> size_span() const { return {sizes, count}; }
  };

  /// `offsets` is an integer array with one more row than `owner`, which is named in errors and must outlive this.
  Offsets(const Array& owner, ArrayPtr offsets, uint64_t limit)
      : owner_(owner), offsets_(std::move(offsets)), limit_(limit) {}

  const Array& array() const { return *offsets_; }

  /// From the start of the first row to the end of the last. The offsets between those are not looked at.
  RowRange span(RowRange rows) const;

  /// Calls `visit(Block&)` for consecutive blocks of the rows.
  template <class Visit>
  void for_each_block(const Selection& rows, const Visit& visit) const {
    Block block;
    uint64_t end = 0;
    for_each_aligned_block(rows, [&](const Selection& aligned, uint64_t position) {
      for (uint64_t done = 0; done < aligned.size(); done += block.count) {
        block.position = position + done;
        read(aligned.slice(done, aligned.size() - done), end, block);
        end = block.span.end;
        visit(block);
      }
    });
  }

 private:
  /// Reads as many of the rows as make a block. They start at `least` or later.
  void read(const Selection& rows, uint64_t least, Block& block) const;
  template <class T>
  void read_as(const Selection& rows, uint64_t least, T* starts, Block& block) const;

  const Array& owner_;
  ArrayPtr offsets_;
  uint64_t limit_;
};

/// Copies the bytes of a block's rows, `total` in all, end to end. May overwrite kSlackBytes after them.
void copy_extents(const StoredBytes& bytes, const Offsets::Block& block, uint64_t total, std::byte* out);

}  // namespace tailrace
