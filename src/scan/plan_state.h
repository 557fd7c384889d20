// The checked plan, as the steps of a running scan see it.
#pragma once

#include <deque>
#include <mutex>

#include "scan/fragment_scan.h"
#include "scan/row_numbering.h"
#include "scan/scan_plan.h"

namespace tailrace {

struct ScanPlan::State {
  struct Result {
    size_t source = 0;  ///< Among the columns asked of the input.
    ArrayPtr fill;      ///< One row that replaces nulls, if any does.
  };

  State(TablePtr scanned, ScanSpec wanted) : table(std::move(scanned)), spec(std::move(wanted)), numbering(table) {}

  TablePtr table;
  ScanSpec spec;
  Field schema;
  /// Of `where` and `prune` together; null without either.
  PrunerPtr pruner;

  /// The filter's columns come first in the request.
  InputRequest request;
  std::vector<size_t> filter_sources;
  std::vector<size_t> result_sources;
  std::vector<Result> results;
  std::vector<std::string> places;  ///< What names each requested column in errors.

  mutable RowNumbering numbering;

  /// Opens a fragment. The last few stay open, so that readers which take a split each share dictionaries and zones.
  std::shared_ptr<const FragmentScan> open(size_t fragment, Scheduler& scheduler) const;

  /// `rows` of a fragment that starts at `first_row`, without the ends that `spec.rows` leaves out.
  RowRange narrow(RowRange rows, uint64_t first_row) const;

  /// Those of a split's `rows` that `spec.rows` and `spec.deleted_rows` leave, counted from the split's start.
  Selection select(RowRange rows, uint64_t first_row) const;

 private:
  struct OpenFragment {
    size_t index;
    uint64_t split_bytes;
    std::shared_ptr<const FragmentScan> scan;
  };

  mutable std::mutex mutex_;
  mutable std::deque<OpenFragment> recent_;
};

}  // namespace tailrace
