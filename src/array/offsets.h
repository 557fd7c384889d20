#pragma once

#include <span>

#include "array/array.h"

namespace tailrace {

/// Offsets that cut something of `limit` units into rows: strings from bytes, codes or lists from elements.
class Offsets {
 public:
  /// `offsets` is an integer array with one more row than `owner`, which is named in errors and must outlive this.
  Offsets(const Array& owner, ArrayPtr offsets, uint64_t limit)
      : owner_(owner), offsets_(std::move(offsets)), limit_(limit) {}

  const Array& array() const { return *offsets_; }

  /// From the start of the first row to the end of the last. The offsets between those are not looked at.
  RowRange span(RowRange rows) const;

  /// Reads where each of at most kBlockRows rows starts, and its size. They are checked to ascend and stay inside.
  /// `starts` has room for one more than there are rows.
  void read(const Selection& rows, uint64_t* starts, uint32_t* sizes) const;

 private:
  const Array& owner_;
  ArrayPtr offsets_;
  uint64_t limit_;
};

}  // namespace tailrace
