// Streams of batches, to Python and from it.
#pragma once

#include "api/stream_export.h"
#include "python/call.h"
#include "python/capsules.h"
#include "python/pulled_run.h"
#include "tailrace/scan.h"

namespace tailrace::python {

/// _core.Scan: a scan, and the threads and memory that each run of it gets.
struct PlannedScan {
  Scan scan;
  Context context;

  Scan for_call(const Call& call) const { return scan.with_context(call.watch(context)); }
};

/// One run of a scan. It is made under the GIL, and any thread may use or destroy it, with or without the GIL.
class Batches final : public BatchProducer {
 public:
  explicit Batches(const PlannedScan& planned);

  void export_schema(ArrowSchema* out) const override { scan_.export_schema(out); }

  /// Throws kInvalidArgument in a child that was forked in the middle of the run.
  bool next(ArrowArray* out) override;

 private:
  Scan scan_;
  PulledRun<Reader> run_;
};

/// One run of a scan for any consumer of Arrow.
nb::capsule stream_capsule(const PlannedScan& planned);

/// Moves the stream out of a producer's capsule.
Owned<ArrowArrayStream> import_stream(const nb::capsule& capsule);

}  // namespace tailrace::python
