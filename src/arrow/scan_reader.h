// Running a scan into Arrow batches.
#pragma once

#include <functional>
#include <memory>

#include "scan/scan_plan.h"
#include "tailrace/arrow_abi.h"

namespace tailrace {

/// The result of a scan as Arrow batches, decoded in parallel and delivered in order. Used by one thread at a time.
///
/// It reads nothing and starts no thread before the first next(), and lets go of its threads at the end or at a
/// failure. Destroying it stops the work.
class ArrowReader {
 public:
  using StartStream = std::function<std::unique_ptr<BatchStream>(Scheduler&)>;

  /// `schema` is that of the batches, in the forms wanted. The reader uses up to `threads` of the run's threads.
  ArrowReader(StartStream start, Field schema, std::shared_ptr<Run> run, unsigned threads);

  /// All of `plan`, in a run of its own. The work is added to `counters`; null means new ones.
  ArrowReader(ScanPlan plan, Field schema, Context context, std::shared_ptr<Counters> counters = nullptr);

  ArrowReader(ArrowReader&&) noexcept;
  ArrowReader& operator=(ArrowReader&&) noexcept;
  ~ArrowReader();

  const Field& schema() const;

  /// Fills `out` with a struct array of at least one row, or marks it released and returns false at the end.
  /// A failure is thrown again by every later call.
  bool next(ArrowArray* out);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tailrace
