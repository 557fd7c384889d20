// The third step of a scan: splits are filtered and measured ahead, on the scheduler's threads.
#pragma once

#include <deque>
#include <functional>

#include "scan/batch_cuts.h"
#include "scan/split_source.h"

namespace tailrace {

/// What is left of a split, as lazy arrays of the result's columns.
struct FilteredSplit {
  Batch rows;
  std::deque<BatchCut> cuts;
  uint64_t stored_bytes = 0;
  bool is_sparse = false;  ///< Only some of the split's rows are left.
};

/// Used by one thread at a time. Destroying it stops the work.
class FilterStep {
 public:
  /// Gives a split of the source, or nothing once this step has had all that are meant for it.
  using NextSplit = std::function<std::optional<OpenSplit>()>;

  /// The rows are cut into parts that decode to about `batch_bytes`.
  FilterStep(std::shared_ptr<SplitSource> source, NextSplit next_split, Scheduler& scheduler, uint64_t batch_bytes);

  /// The next split that has rows left, or nothing at the end. The last may have more than the limit allows.
  std::optional<FilteredSplit> next();

 private:
  /// A split whose matches are known. If the result's columns were asked for only then, it is not finished yet.
  struct Tested {
    OpenSplit split;
    Selection rows;
    Lease results = {};
    std::optional<FilteredSplit> finished = {};
  };

  void submit_splits();
  bool should_test_more() const;
  Tested test(OpenSplit split) const;
  FilteredSplit finish(const Tested& tested) const;
  void detach_columns(FilteredSplit& filtered, const OpenSplit& split) const;

  std::shared_ptr<SplitSource> source_;
  const ScanPlan::State& plan_;
  NextSplit next_split_;  // Empty once it has given its last.
  Scheduler& scheduler_;
  uint64_t batch_bytes_;

  uint64_t rows_wanted_;               // Of the limit, less the rows that are known to be on their way.
  uint64_t bytes_ahead_ = 0;           // Of the splits in the queue.
  std::optional<OpenSplit> upcoming_;  // Opened, but waiting for memory.
  std::deque<Tested> tested_;
  std::exception_ptr failure_;  // Comes after tested_.
  TaskQueue queue_;
};

}  // namespace tailrace
