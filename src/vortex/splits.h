// Where a scan of a Vortex file is cut into splits. A file stores no splits, and each column has chunks of its own.
#pragma once

#include <span>
#include <vector>

#include "types/column_path.h"
#include "vortex/layout.h"

namespace tailrace::vortex {

/// A row at which a chunk ends.
struct Boundary {
  uint64_t row = 0;
  uint64_t bytes = 0;  ///< Of the segments that end here.
  bool hard = true;    ///< Every selected field of every struct has it.

  friend bool operator==(const Boundary&, const Boundary&) = default;
};

struct SplitRules {
  /// Soft boundaries are dropped to make splits this long. 0 keeps them all.
  uint64_t least_rows = 8192;
  uint64_t most_rows = 100'000;
  /// Soft boundaries are kept where dropping them would put more than this in a split.
  uint64_t most_bytes = UINT64_MAX;
};

/// The boundaries of the fields at `paths`, in order, up to the layout's end. An empty path stands for all of it.
std::vector<Boundary> collect_boundaries(const Layout& layout, std::span<const ColumnPath> paths);

/// The ends of the spans that are left once soft boundaries have been merged. A span may have over `most_rows` rows.
std::vector<uint64_t> merge_boundaries(std::span<const Boundary> boundaries, const SplitRules& rules);

/// The end of the split that holds `row`: its span, cut into equal parts of at most `most_rows` rows.
uint64_t split_end(std::span<const uint64_t> span_ends, uint64_t row, const SplitRules& rules);

}  // namespace tailrace::vortex
