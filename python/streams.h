// Streams of batches, to Python and from it. They must survive threads that share them, forks and the exit.
#pragma once

#include <unistd.h>

#include <atomic>
#include <memory>
#include <mutex>

#include "api/stream_export.h"
#include "python/call.h"
#include "python/capsules.h"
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
  Batches(const Batches&) = delete;
  Batches& operator=(const Batches&) = delete;
  ~Batches() override;

  void export_schema(ArrowSchema* out) const override { scan_.export_schema(out); }

  /// Throws kInvalidArgument in a child that was forked in the middle of the run.
  bool next(ArrowArray* out) override;

 private:
  /// What `process_` holds besides the id of the process whose threads do the work.
  static constexpr pid_t kNotStarted = 0;
  static constexpr pid_t kEnded = -1;

  bool belongs_to_parent() const;

  Call call_;
  Scan scan_;
  std::unique_ptr<Reader> reader_;
  std::atomic<pid_t> process_ = kNotStarted;
  std::mutex mutex_;
};

/// One run of a scan for any consumer of Arrow.
nb::capsule stream_capsule(const PlannedScan& planned);

/// Moves the stream out of a producer's capsule.
Owned<ArrowArrayStream> import_stream(const nb::capsule& capsule);

}  // namespace tailrace::python
