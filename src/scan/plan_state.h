// What the parts of the scan share: the checked plan, and the walk over an input's splits.
#pragma once

#include "base/lazy.h"
#include "scan/scan_plan.h"

namespace tailrace {

struct ScanPlan::State {
  struct Result {
    size_t source = 0;  ///< Among the columns asked of the input.
    ArrayPtr fill;      ///< One row that replaces nulls, if any does.
  };

  InputPtr input;
  ScanSpec spec;
  Field schema;

  /// The filter's columns come first in the request.
  InputRequest request;
  std::vector<size_t> filter_sources;
  std::vector<Result> results;
  std::vector<std::string> places;  ///< What names each requested column in errors.

  /// The input as this plan sees it, made at the first use and shared by all of its streams.
  const InputScan& input_scan(const Scheduler& scheduler) const;

 private:
  Lazy<std::shared_ptr<const InputScan>> input_scan_;
};

/// A split, and those of its rows that the spec's row numbers leave, counted from its start.
struct SelectedSplit {
  InputSplit split;
  Selection rows;
};

/// Walks over the splits that have any of the rows that `rows`, `row_range` and `deleted_rows` select.
class SplitWalker {
 public:
  /// `plan` must outlive the walker.
  SplitWalker(const ScanPlan::State& plan, const Scheduler& scheduler, RowRange part);

  std::optional<SelectedSplit> next();

 private:
  Selection select_rows(RowRange rows) const;

  const ScanPlan::State& plan_;
  const Scheduler& scheduler_;
  std::unique_ptr<SplitCursor> cursor_;
  RowRange remaining_;
};

/// See ScanPlan::start().
std::unique_ptr<BatchStream> start_stream(std::shared_ptr<const ScanPlan::State> plan, Scheduler& scheduler,
                                          RowRange part);

}  // namespace tailrace
