// The life of one output, which Writer and write_scan() share.
#pragma once

#include <exception>
#include <memory>

#include "api/outputs.h"
#include "api/write.h"
#include "base/sinks.h"
#include "scan/scan_plan.h"

namespace tailrace {

/// Where an output goes and how it is made, checked as far as that is possible without a schema.
struct OutputPlan {
  OutputPlan(Destination where, std::string_view format_name, const Options& options);

  Destination destination;
  const Format* format;
  MakeOutput make_output;
  std::vector<std::string> partition_by;
};

/// One output on its way to its destination, with its scheduler. Used by one thread at a time.
/// The first failure stops the work and removes any draft, and every later call throws it again.
class OutputJob final : private Sink {
 public:
  /// The work is added to `counters`; null means new ones.
  OutputJob(const OutputPlan& plan, const Field& schema, Context context, std::shared_ptr<Counters> counters = nullptr);

  const std::shared_ptr<Resources>& resources() const { return scheduler_.resources(); }

  void append(Batch batch);
  void append(const ScanPlan& scan);
  void flush();
  uint64_t buffered_bytes() const { return output_ ? output_->buffered_bytes() : 0; }
  Summary finish();

 private:
  /// The output writes through the job, which counts the bytes.
  void write(ByteSpan bytes) override;

  void write_batch(Batch batch);

  template <class Step>
  void run(Step&& step);

  Scheduler scheduler_;
  Field schema_;
  std::shared_ptr<Sink> sink_;
  std::shared_ptr<FileSink> file_;  // The sink, if it is our own.
  Summary written_;
  std::exception_ptr failure_;
  std::unique_ptr<Output> output_;  // Null once finished or failed. Last, since its tasks use the rest.
};

}  // namespace tailrace
