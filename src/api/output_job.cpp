#include "api/output_job.h"

#include "base/error.h"
#include "dataset/partitioned_output.h"
#include "dataset/true_metadata.h"
#include "scan/used_entries.h"

namespace tailrace {

OutputPlan::OutputPlan(Destination where, std::string_view format_name, const Options& options)
    : destination(std::move(where)), format(&output_format(format_name, destination.path)) {
  const OptionValues values(options, Direction::kOutput);
  make_output = output_maker(*format, values);
  partition_by = values.list("partition_by");
  if (!destination.sink && destination.path.empty()) fail(ErrorCode::kInvalidArgument, "the output has no destination");
  if (destination.sink && !partition_by.empty()) {
    fail(ErrorCode::kInvalidArgument, "partition_by writes folders, so its destination must be a local path");
  }
}

OutputJob::OutputJob(const OutputPlan& plan, const Field& schema, Context context, std::shared_ptr<Counters> counters)
    : scheduler_(std::move(context), std::move(counters)), schema_(schema), sink_(plan.destination.sink) {
  const ResourceScope scope(scheduler_.resources());
  if (plan.partition_by.empty()) {
    if (!sink_) sink_ = file_ = std::make_shared<FileSink>(plan.destination.path);
    output_ = plan.make_output(schema, *this, scheduler_);
    return;
  }
  Partitioning partitioning{.folder = plan.destination.path,
                            .columns = plan.partition_by,
                            .extension = format(".{}", plan.format->extensions[0]),
                            .make_output =
                                [this, schema, make = plan.make_output](const Field& part, Sink& sink) {
                                  return make(with_true_metadata(part, schema, SameRows::kNo), sink, scheduler_);
                                },
                            .on_written = [this](uint64_t bytes) { written_.bytes += bytes; }};
  output_ = make_partitioned_output(schema, std::move(partitioning), scheduler_);
}

template <class Step>
void OutputJob::run(Step&& step) {
  if (failure_) std::rethrow_exception(failure_);
  if (!output_) fail(ErrorCode::kInvalidArgument, "the writer has already finished");
  const ResourceScope scope(scheduler_.resources());
  try {
    scheduler_.check_cancelled();
    step();
  } catch (...) {
    failure_ = std::current_exception();
    output_.reset();
    sink_ = file_ = nullptr;
    throw;
  }
}

void OutputJob::write(ByteSpan bytes) {
  sink_->write(bytes);
  written_.bytes += bytes.size();
}

void OutputJob::write_batch(Batch batch) {
  written_.rows += batch.rows;
  if (batch.rows != 0) output_->write(std::move(batch));
}

void OutputJob::append(Batch batch) {
  run([&] { write_batch(std::move(batch)); });
}

void OutputJob::append(const ScanPlan& scan) {
  run([&] {
    const Counters& counters = resources()->counters();
    const uint64_t rows_before = counters.rows_scanned;
    const std::unique_ptr<BatchStream> stream = scan.start(scheduler_);
    while (std::optional<Batch> batch = stream->next()) {
      if (scan.spec().may_leave_rows_out()) batch = with_used_entries(*std::move(batch), schema_);
      write_batch(*std::move(batch));
      scheduler_.run().report({.done = counters.rows_scanned - rows_before, .total = scan.rows_to_pass()});
    }
  });
}

void OutputJob::flush() {
  run([&] { output_->flush(); });
}

Summary OutputJob::finish() {
  run([&] {
    output_->finish();
    output_.reset();
    if (file_) file_->commit();
  });
  return written_;
}

}  // namespace tailrace
