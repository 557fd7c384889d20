#pragma once

#include "base/row_range.h"
#include "base/search.h"
#include "vortex/layout.h"

namespace tailrace::vortex {

/// Calls `visit(chunk, its rows, its first row)` for each chunk that has any of the rows.
template <class Visit>
void for_each_chunk(const Layout& chunked, RowRange rows, const Visit& visit) {
  const std::span<const uint64_t> ends = chunked.chunk_ends();
  for (size_t index = count_below(ends, rows.begin + 1); !rows.empty(); ++index) {
    const uint64_t start = index == 0 ? 0 : ends[index - 1];
    const uint64_t end = std::min(rows.end, ends[index]);
    if (end > rows.begin) visit(chunked.child(index), RowRange{rows.begin - start, end - start}, start);
    rows.begin = end;
  }
}

}  // namespace tailrace::vortex
