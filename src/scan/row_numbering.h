#pragma once

#include <mutex>
#include <vector>

#include "scan/table.h"

namespace tailrace {

/// Numbers rows across the fragments of a table. That may mean opening them, or even reading those that do not state
/// their length, so it is done only for the options that need it, and only as far as they reach. Thread-safe.
class RowNumbering {
 public:
  explicit RowNumbering(TablePtr table) : table_(std::move(table)) {}

  /// Numbers the fragments up to the one that has `row`, and returns its index, or their count if none has.
  /// The only fragment of a table is never read for its length: it is taken to have every row.
  size_t fragment_at(uint64_t row, Scheduler& scheduler);

  /// Of a fragment that fragment_at() has reached.
  RowRange rows_of(size_t fragment) const;

 private:
  TablePtr table_;
  mutable std::mutex mutex_;
  std::vector<uint64_t> ends_;
};

}  // namespace tailrace
