#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "run/held_bytes.h"
#include "scan/input.h"

namespace tailrace {

/// A group is the longest run of rows that keeps within these limits, and has at least one row.
struct GroupLimits {
  uint64_t rows = 0;

  /// Of all columns together, by decoded_bytes() with Measure::kExact.
  uint64_t bytes = 0;

  /// A group that `bytes` ends is shortened to a multiple of this many rows, if it has that many.
  uint64_t row_multiple = 1;
};

/// Gathers batches into groups of rows. Where a group ends depends only on the values, never on how they were batched
/// or encoded, so neither do the bytes of a file that is written group by group.
///
/// Nothing is decoded or copied, but for tiny batches. Their arrays take far more memory than their values do, which no
/// limit would count, so runs of them are merged as they come.
class RowGrouper {
 public:
  /// Takes a group. Each column joins the batches' arrays, whose ends Array::chunk_end() tells. `bytes` is at least
  /// the group's decoded size; it does depend on the encodings, so it is fit only for budgeting memory.
  using Consumer = std::function<void(Batch group)>;

  /// The rows that wait count against `budget`, which must outlive it.
  RowGrouper(const Field& schema, GroupLimits limits, MemoryBudget& budget, Consumer consume);

  /// Passes on every group that the batch completes.
  void add(const Batch& batch);

  /// Passes on the rows that are waiting, if any, as a short group.
  void flush();

  /// At least the decoded size of the rows that are waiting.
  uint64_t pending_bytes() const { return pending_bytes_; }

 private:
  struct Pending {
    Batch batch;
    bool is_exact = false;  // Otherwise batch.bytes is an upper bound.
  };

  uint64_t measure(const Batch& batch, RowRange rows, Measure measure) const;
  bool is_tiny(Pending& pending) const;
  void push(Pending pending);
  void merge_tiny_run();
  uint64_t rows_within_bytes();
  uint64_t rows_within_bytes(const Batch& batch, uint64_t bytes) const;
  void emit(uint64_t rows);

  Field schema_;
  GroupLimits limits_;
  Consumer consume_;
  uint64_t fixed_bytes_per_row_ = 0;
  std::vector<size_t> variable_columns_;
  uint64_t field_count_ = 0;  // At any depth.
  std::deque<Pending> pending_;
  size_t tiny_run_ = 0;  // How many batches at the end of pending_ are tiny.
  uint64_t pending_rows_ = 0;
  uint64_t pending_bytes_ = 0;
  HeldBytes held_;
};

}  // namespace tailrace
