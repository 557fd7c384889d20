// Rows by number, in any order. A scan reads each of them once, in ascending order, and they are then gathered.
#pragma once

#include <span>
#include <vector>

#include "scan/scan_plan.h"

namespace tailrace {

/// Row numbers as a scan takes them, and the way back to the order in which they were given.
struct SortedRows {
  /// Throws kLimit for 2^32 rows or more.
  explicit SortedRows(std::span<const uint64_t> rows);

  std::vector<uint64_t> ascending;  ///< Without repeats.
  std::vector<uint32_t> positions;  ///< For each row that was given, its place in `ascending`.
};

/// Runs `plan`, which gives `row_count` rows, and returns those at `positions` as struct columns in the form of
/// `schema`: one, or more if they overflow 32-bit offsets or a dictionary's codes. They keep nothing else alive.
std::vector<Column> take_rows(const ScanPlan& plan, uint64_t row_count, std::span<const uint32_t> positions,
                              const Field& schema, Scheduler& scheduler);

}  // namespace tailrace
