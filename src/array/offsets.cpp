#include "array/offsets.h"

#include "base/limits.h"
#include "kernels/integers.h"
#include "kernels/strings.h"

namespace tailrace {

RowRange Offsets::span(RowRange rows) const {
  const RowRange span{index_at(*offsets_, rows.begin), index_at(*offsets_, rows.end)};
  if (span.begin > span.end || span.end > limit_) {
    owner_.reject("rows {} to {} have the offsets {} to {}, expected ascending ones up to {}", rows.begin, rows.end,
                  span.begin, span.end, limit_);
  }
  return span;
}

template <class T>
void Offsets::read_as(const Selection& rows, uint64_t least, T* starts, Block& block) const {
  const RowRange bounds = rows.bounds();
  size_t count = rows.size();
  alignas(64) T list_ends[kBlockRows];
  const T* ends = list_ends;
  bool sound = true;
  if (rows.is_range()) {
    // The last offset is read apart, so that the others are one packed block.
    read_indices(*offsets_, rows, starts);
    read_indices(*offsets_, RowRange{bounds.end, bounds.end + 1}, starts + count);
    ends = starts + 1;
  } else {
    read_indices(*offsets_, rows, starts);
    read_indices(*offsets_, rows.plus(1), list_ends);
    // Only the order matters here. A gap that is too wide to be a size is fine, so the rare doubt is settled slowly.
    sound = kernels::subtract(starts + 1, ends, count - 1, block.sizes) ||
            std::equal(ends, ends + count - 1, starts + 1, std::less_equal());
  }
  if (!sound || !kernels::subtract(ends, starts, count, block.sizes) || starts[0] < least || ends[count - 1] > limit_) {
    for (uint64_t i = 0; i < count; ++i) {
      if (starts[i] > ends[i] || ends[i] > limit_ || ends[i] - starts[i] <= limits::kValueBytes) continue;
      fail(ErrorCode::kLimit, "row {} decodes to over 4 GiB, which is the limit", rows[i]);
    }
    owner_.reject("the offsets of rows {} to {} should ascend to at most {}", bounds.begin, bounds.end, limit_);
  }
  while (count > 1 && ends[count - 1] - starts[0] > INT32_MAX) count /= 2;
  block.count = count;
  block.span = {starts[0], ends[count - 1]};
}

void Offsets::read(const Selection& rows, uint64_t least, Block& block) const {
  if (limit_ < UINT32_MAX) {
    read_as(rows, least, block.starts, block);
  } else {
    uint64_t starts[kBlockRows + 1];
    read_as(rows, least, starts, block);
    kernels::resize_integers(starts, sizeof(uint64_t), false, block.count, block.starts, sizeof(uint32_t));
  }
  kernels::add_constant(block.starts, block.count, sizeof(uint32_t), 0 - block.span.begin);
}

void copy_extents(const StoredBytes& bytes, const Offsets::Block& block, uint64_t total, std::byte* out) {
  if (total == block.span.size()) return copy_bytes(out, bytes.read(block.span.begin, total).data(), total);
  if (bytes.is_resident()) {
    return kernels::copy_strings(bytes.read(block.span.begin, block.span.size()), block.starts, block.size_span(), out);
  }
  // Only the pages that hold the rows are read, and nothing outside them is touched.
  for (size_t i = 0; i < block.count; out += block.sizes[i++]) {
    copy_bytes(out, bytes.read(block.span.begin + block.starts[i], block.sizes[i]).data(), block.sizes[i]);
  }
}

}  // namespace tailrace
