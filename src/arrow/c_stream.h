// Arrow's C Stream interface, as the input of a scan and as its result.
#pragma once

#include <memory>

#include "scan/scan_plan.h"
#include "tailrace/arrow_abi.h"

namespace tailrace {

/// An input that can be read once. Moves `stream`, also if it throws, and asks it only for its schema now.
InputPtr stream_input(ArrowArrayStream* stream);

/// The result of a scan as Arrow batches, decoded in parallel and delivered in order. Used by one thread at a time.
///
/// It reads nothing and starts no thread before the first next(), and lets go of its threads at the end or at a
/// failure. Destroying it stops the work.
class ArrowReader {
 public:
  /// `schema` is the plan's, in the forms wanted. Only the input's rows within `part` are scanned.
  /// The work is added to `counters`; null means new ones.
  ArrowReader(ScanPlan plan, Field schema, Context context, RowRange part = kAllRows,
              std::shared_ptr<Counters> counters = nullptr);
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

/// Hands the reader to a consumer. Failures become errno values and get_last_error()'s text.
void export_stream(ArrowReader reader, ArrowArrayStream* out);

}  // namespace tailrace
