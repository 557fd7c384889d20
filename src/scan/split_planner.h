// The first step of a scan: which splits are to be read. It opens fragments and prunes them, and reads no values.
#pragma once

#include <deque>
#include <exception>

#include "scan/plan_state.h"

namespace tailrace {

/// A cheap description of rows to read. Of a sequential fragment, it may be many splits' worth.
struct PlannedSplit {
  std::shared_ptr<const FragmentScan> fragment;
  /// The table's number for the fragment's first row, if any option needs it.
  uint64_t first_row = 0;
  /// Numbered within the fragment.
  RowRange rows;
  /// False if statistics show that the filter is true for every row.
  bool needs_filter = true;
  /// The rows that were left out since the last split.
  uint64_t rows_skipped = 0;
  /// Whether statistics left only this split's rows among many, which suggests that the filter matches here.
  bool is_singled_out = false;
};

/// Walks once over the splits that selection and pruning leave. Used by one thread at a time.
///
/// A remote fragment takes up to three requests in turn before its splits are known: for its footer, its zone maps and
/// its probes. So that their latencies overlap, many fragments are on their way through those stages at once.
class SplitPlanner {
 public:
  /// Only the table's rows within `part` are planned. `plan` must outlive the planner.
  SplitPlanner(const ScanPlan::State& plan, RowRange part);

  /// The next split, or nothing at the end. A failure is thrown only once the splits before it have been given.
  std::optional<PlannedSplit> next(Scheduler& scheduler);

  /// The next split if no request has to be waited for. It leaves a failure for next() to throw.
  std::optional<PlannedSplit> next_if_ready(Scheduler& scheduler);

  /// Makes the requests that later splits will need, as far as the fetcher has room. It never waits.
  void look_ahead(Scheduler& scheduler);

  /// How many splits or fragments may be asked for ahead of need. None for local files.
  size_t reach() const { return reads_ahead_ ? reach_ : 0; }

  /// A scan with a limit may end soon, so its reach starts at nothing and doubles each time that it goes on.
  void extend_reach();

 private:
  using Depth = FragmentScan::Depth;
  enum class Waiting : bool { kRefused, kAllowed };

  /// A fragment that its keys do not rule out, and that is yet to be opened.
  struct Candidate {
    size_t index;
    Verdict verdict;
    uint64_t rows_skipped;
    Lease footer;
  };

  /// Consecutive rows of an open fragment, which are judged together.
  struct Stretch {
    std::shared_ptr<const FragmentScan> fragment;
    uint64_t first_row;
    uint64_t rows_skipped;
    Verdicts verdicts;
    /// What is yet to be consulted, if anything, and the request for it.
    std::optional<Depth> next_depth = {};
    Lease evidence = {};
    size_t passed = 0;  ///< The verdicts whose rows have all been given out or skipped.
    bool has_given_split = false;
  };

  void number_rows(Scheduler& scheduler);
  RowRange wanted_rows(size_t fragment) const;
  bool add_candidate(Scheduler& scheduler);
  void open_candidate(Scheduler& scheduler);
  bool add_stretch(Scheduler& scheduler, Waiting waiting);
  void ask_for_evidence(Stretch& stretch, Depth depth, Scheduler& scheduler) const;
  bool judge(Stretch& stretch, Scheduler& scheduler, Waiting waiting) const;
  std::optional<PlannedSplit> cut_split(Stretch& stretch);
  std::optional<PlannedSplit> advance(Scheduler& scheduler, Waiting waiting);
  void fail_from(size_t stretch);

  const ScanPlan::State& plan_;
  RowRange wanted_;  // Of the table.
  bool is_numbered_;
  bool has_started_ = false;
  bool reads_ahead_ = false;
  size_t reach_;

  // From the far end of the pipeline to the near one.
  size_t next_fragment_ = 0;
  size_t end_fragment_;
  uint64_t skipped_before_candidate_ = 0;
  std::deque<Candidate> candidates_;
  std::shared_ptr<const FragmentScan> fragment_;  // The one that stretches are being cut from.
  uint64_t first_row_ = 0;
  std::deque<JudgedRows> uncut_;  // Its remaining rows, as its footer judges them.
  uint64_t skipped_before_stretch_ = 0;
  std::exception_ptr failure_;  // Comes after the stretches.
  std::deque<Stretch> stretches_;
  uint64_t skipped_before_split_ = 0;
};

}  // namespace tailrace
