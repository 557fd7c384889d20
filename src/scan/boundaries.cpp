#include "scan/boundaries.h"

#include <algorithm>

#include "base/numbers.h"
#include "base/search.h"

namespace tailrace {

std::vector<uint64_t> merge_boundaries(std::span<const Boundary> boundaries, const SplitRules& rules) {
  const uint64_t least = std::min(rules.least_rows, rules.most_rows);
  std::vector<uint64_t> ends;
  uint64_t start = 0;
  uint64_t bytes = 0;
  size_t next_hard = 0;
  for (size_t i = 0; i < boundaries.size(); ++i) {
    const uint64_t row = boundaries[i].row;
    bytes += boundaries[i].bytes;
    while (next_hard < i || !boundaries[next_hard].hard) ++next_hard;
    if (!boundaries[i].hard) {
      const Boundary& next = boundaries[i + 1];
      const uint64_t hard_row = boundaries[next_hard].row;
      const bool too_large_without = next.row - start > rules.most_rows || bytes + next.bytes > rules.most_bytes;
      const bool leaves_no_sliver = hard_row - row >= least || hard_row - start > rules.most_rows;
      if (!too_large_without && !(row - start >= least && leaves_no_sliver)) continue;
    }
    ends.push_back(start = row);
    bytes = 0;
  }
  return ends;
}

uint64_t split_end(std::span<const uint64_t> span_ends, uint64_t row, const SplitRules& rules) {
  const size_t index = count_below(span_ends, row + 1);
  const RowRange span{index == 0 ? 0 : span_ends[index - 1], span_ends[index]};
  const uint64_t step = ceil_div(span.size(), ceil_div(span.size(), rules.most_rows));
  return std::min(span.end, span.begin + ((row - span.begin) / step + 1) * step);
}

}  // namespace tailrace
