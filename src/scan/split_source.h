// The second step of a scan: asking for the bytes of planned splits ahead, and giving each its lazy arrays in turn.
#pragma once

#include <atomic>
#include <deque>
#include <mutex>

#include "scan/split_planner.h"

namespace tailrace {

/// A split that is ready to be filtered.
struct OpenSplit {
  std::shared_ptr<const FragmentScan> fragment;
  uint64_t first_row = 0;  ///< The table's number for the fragment's first row, if any option needs it.
  InputSplit input;
  /// Those of its rows that the spec's row numbers leave, counted from its start. Not empty.
  Selection rows;
  bool needs_filter = true;
  /// Its own rows, and those that were left out since the last split.
  uint64_t rows_passed = 0;

  /// What has been asked for, which takes in the result's columns only if `has_results`.
  Lease lease;
  bool has_results = false;
};

/// Gives out the splits of one run, in order. Thread-safe, so that the readers of a host's threads can share one.
class SplitSource {
 public:
  /// Only the table's rows within `part` are scanned.
  SplitSource(std::shared_ptr<const ScanPlan::State> plan, RowRange part);

  const ScanPlan::State& plan() const { return *plan_; }

  /// Nothing at the end.
  std::optional<OpenSplit> next(Scheduler& scheduler);

  /// Later splits are also pruned by `pruner`, in place of any that was set before.
  void prune_by(PrunerPtr pruner);

  /// Is told whether the filter left any row of a split.
  void count_match(bool has_match) { match_balance_ += has_match ? 1 : -1; }

 private:
  struct Queued {
    PlannedSplit planned;
    Lease lease = {};
    bool has_results = false;
  };

  bool expects_matches(const PlannedSplit& split) const;
  void add_extents(const PlannedSplit& split, bool with_results, std::vector<Extent>& extents) const;
  void request_from(size_t first, Run& run);
  void plan_ahead(Scheduler& scheduler);
  void read_ahead(Scheduler& scheduler);
  void apply_late_pruner(PlannedSplit& planned);
  std::optional<OpenSplit> open(Queued& queued);

  std::shared_ptr<const ScanPlan::State> plan_;
  std::atomic<int64_t> match_balance_ = 0;  // Splits with matches, less those without.

  std::mutex mutex_;
  SplitPlanner planner_;
  std::deque<Queued> queue_;
  size_t requested_ = 0;  // How many of its first splits have had their bytes asked for.
  PrunerPtr late_pruner_;
  std::shared_ptr<const FragmentScan> cursor_fragment_;
  std::unique_ptr<SplitCursor> cursor_;
  uint64_t rows_skipped_ = 0;
};

}  // namespace tailrace
