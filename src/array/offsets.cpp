#include "array/offsets.h"

#include "kernels/integers.h"

namespace tailrace {

RowRange Offsets::span(RowRange rows) const {
  const RowRange span{index_at(*offsets_, rows.begin), index_at(*offsets_, rows.end)};
  if (span.begin > span.end || span.end > limit_) {
    owner_.reject("rows {} to {} have the offsets {} to {}, expected ascending ones up to {}", rows.begin, rows.end,
                  span.begin, span.end, limit_);
  }
  return span;
}

void Offsets::read(const Selection& rows, uint64_t* starts, uint32_t* sizes) const {
  const RowRange bounds = rows.bounds();
  const uint64_t count = rows.size();
  uint64_t list_ends[kBlockRows];
  const uint64_t* ends = list_ends;
  bool ascending = true;
  if (rows.is_range()) {
    read_indices(*offsets_, RowRange{bounds.begin, bounds.end + 1}, starts);
    ends = starts + 1;
  } else {
    read_indices(*offsets_, rows, starts);
    read_indices(*offsets_, rows.plus(1), list_ends);
    for (uint64_t i = 1; i < count; ++i) ascending &= list_ends[i - 1] <= starts[i];
  }
  if (!kernels::subtract(ends, starts, count, sizes) || !ascending || ends[count - 1] > limit_) {
    owner_.reject("the offsets of rows {} to {} should ascend, by under 4 GiB a row, to at most {}", bounds.begin,
                  bounds.end, limit_);
  }
}

}  // namespace tailrace
