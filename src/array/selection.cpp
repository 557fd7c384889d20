#include "array/selection.h"

#include <algorithm>
#include <functional>

#include "base/assert.h"
#include "base/search.h"
#include "kernels/gather.h"

namespace tailrace {

Selection Selection::from_offsets(uint64_t base, Vector<uint32_t> offsets) {
  if (offsets.empty()) return {};
  TAILRACE_ASSERT(std::adjacent_find(offsets.begin(), offsets.end(), std::greater_equal()) == offsets.end());
  Selection list;
  list.base_ = base;
  list.size_ = offsets.size();
  list.offsets_ = offsets.data();
  list.list_ = offsets.finish();
  return list.slice(0, list.size_);
}

Selection Selection::from_mask(BitView mask, uint64_t base) {
  const uint64_t count = mask.count_set();
  if (count == 0) return {};
  if (count == mask.size()) return RowRange{base, base + count};
  Vector<uint32_t> offsets(count);
  kernels::list_set_bits(Bitmap(mask).finish().as<uint64_t>(), offsets.data());
  return from_offsets(base, std::move(offsets));
}

Selection Selection::slice(uint64_t position, uint64_t count) const {
  if (count == 0) return {};
  TAILRACE_ASSERT(position < size_ && count <= size_ - position);
  const uint64_t first = (*this)[position];
  if ((*this)[position + count - 1] - first == count - 1) return RowRange{first, first + count};
  Selection part = *this;
  part.offsets_ += position;
  part.size_ = count;
  return part;
}

uint64_t Selection::rank(uint64_t row) const {
  const RowRange span = bounds();
  if (row <= span.begin) return 0;
  if (row >= span.end) return size_;
  if (is_range()) return row - base_;
  return count_below(offsets(), row - base_);
}

Selection Selection::within(RowRange range) const {
  if (range.empty()) return {};
  const uint64_t position = rank(range.begin);
  return slice(position, rank(range.end) - position);
}

Selection Selection::plus(uint64_t origin) const {
  if (empty()) return {};  // Its base would wrap, and callers add that to pointers.
  Selection moved = *this;
  moved.base_ += origin;
  return moved;
}

Selection Selection::pick(const Selection& positions) const {
  if (positions.empty()) return {};
  TAILRACE_ASSERT(positions.bounds().end <= size_);
  if (is_range()) return positions.plus(base_);
  if (positions.is_range()) return slice(positions[0], positions.size());
  Vector<uint32_t> picked(positions.size());
  const auto first = static_cast<uint32_t>(0 - positions.base_);
  kernels::gather(offsets_, size_, sizeof(uint32_t), positions.offsets(), first, picked.data());
  return from_offsets(base_, std::move(picked));
}

}  // namespace tailrace
