// Where a scan is cut into splits. A file stores no splits, only chunks or pages, and each column has its own.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace tailrace {

/// A row at which a chunk, a page or a row group ends.
struct Boundary {
  uint64_t row = 0;
  uint64_t bytes = 0;  ///< Stored, of all that ends here.
  bool hard = true;    ///< Every selected column has it, so it always ends a split.

  /// False if the rows since the last hard boundary can be reached only by walking from their start, like the pages of
  /// a row group without an index. One process shares that walk, but others that were each sent a part would repeat it.
  bool divisible = true;

  friend bool operator==(const Boundary&, const Boundary&) = default;
};

struct SplitRules {
  /// Soft boundaries are dropped to make splits this long. 0 keeps them all. The default is the length of a zone:
  /// four times as much reads no quicker, and holds half as much memory again.
  uint64_t least_rows = 8192;
  uint64_t most_rows = 100'000;
  /// Soft boundaries are kept where dropping them would put more than this in a split.
  uint64_t most_bytes = UINT64_MAX;
};

/// The ends of the spans that are left once soft boundaries have been merged. A span may have over `most_rows` rows.
std::vector<uint64_t> merge_boundaries(std::span<const Boundary> boundaries, const SplitRules& rules);

/// The end of the split that holds `row`: its span, cut into equal parts of at most `most_rows` rows.
uint64_t split_end(std::span<const uint64_t> span_ends, uint64_t row, const SplitRules& rules);

}  // namespace tailrace
