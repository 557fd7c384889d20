#include "array/fixed_array.h"

#include "base/assert.h"
#include "kernels/gather.h"

namespace tailrace {

void FixedArray::read_fixed(const Selection& rows, FixedSpan out) const {
  if (rows.empty()) return;
  TAILRACE_ASSERT(rows.bounds().end <= size());
  rows.is_range() ? read_range(rows.bounds(), out) : read_list(rows, out);
}

void FixedArray::read_list(const Selection& rows, FixedSpan out) const {
  uint64_t values[kBlockRows];
  const uint64_t block_rows = std::min<uint64_t>(kBlockRows, sizeof(values) / out.width);
  for_each_cluster(rows, block_rows, 0, [&](std::span<const uint32_t> offsets, uint64_t position) {
    const RowRange around{rows.base() + offsets.front(), rows.base() + offsets.back() + 1};
    read_range(around, {reinterpret_cast<std::byte*>(values), out.width});
    kernels::gather(values, around.size(), out.width, offsets, offsets.front(), out.from(position).data);
  });
}

void RowwiseArray::read_fixed(const Selection& rows, FixedSpan out) const {
  for_each_aligned_block(rows,
                         [&](const Selection& block, uint64_t position) { read_block(block, out.from(position)); });
}

}  // namespace tailrace
