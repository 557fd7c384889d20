#include "tailrace/writer.h"

#include "api/write_plan.h"
#include "arrow/c_array.h"
#include "base/error.h"

namespace tailrace {

struct Writer::State {
  State(const WritePlan& plan, const ArrowSchema& schema, Context context)
      : importer(schema), scheduler(std::move(context)) {
    const ResourceScope scope(scheduler.resources());
    publisher = plan.start(importer.schema(), scheduler);
  }

  /// The first failure stops the work and removes any draft, and every later call throws it again.
  template <class Step>
  void run(const Step& step) {
    if (failure) std::rethrow_exception(failure);
    if (!publisher) fail(ErrorCode::kInvalidArgument, "the writer has already finished");
    const ResourceScope scope(scheduler.resources());
    try {
      scheduler.check_cancelled();
      step(*publisher);
    } catch (...) {
      failure = std::current_exception();
      publisher.reset();
      throw;
    }
  }

  BatchImporter importer;
  Scheduler scheduler;
  Summary written;
  std::exception_ptr failure;
  std::unique_ptr<Publisher> publisher;  // Null once finished or failed. Last, since its tasks use the rest.
};

Writer::Writer(std::shared_ptr<Sink> sink, const ArrowSchema& schema, std::string_view format, const Options& options,
               Context context)
    : state_(
          std::make_unique<State>(WritePlan({.sink = std::move(sink)}, format, options), schema, std::move(context))) {}

Writer::Writer(const std::string& path, const ArrowSchema& schema, std::string_view format, const Options& options,
               Context context)
    : Writer(local_file_system(), path, schema, format, options, std::move(context)) {}

Writer::Writer(std::shared_ptr<FileSystem> file_system, const std::string& path, const ArrowSchema& schema,
               std::string_view format, const Options& options, Context context)
    : state_(std::make_unique<State>(WritePlan({.path = path, .file_system = std::move(file_system)}, format, options),
                                     schema, std::move(context))) {}

Writer::Writer(Writer&&) noexcept = default;
Writer& Writer::operator=(Writer&&) noexcept = default;
Writer::~Writer() = default;

void Writer::append(ArrowArray* batch) {
  const ResourceScope scope(state_->scheduler.resources());
  Batch imported = state_->importer.import(batch);
  // Outputs count this against the memory limit, and in buffered_bytes().
  for (const ArrayPtr& column : imported.columns) {
    imported.bytes = saturating_add(imported.bytes, decoded_bytes(*column, column->all_rows(), Measure::kAtMost));
  }
  state_->run([&](Publisher& publisher) {
    state_->written.rows += imported.rows;
    if (imported.rows != 0) publisher.write(std::move(imported));
  });
}

void Writer::append(const Scan& scan) {
  const Field& schema = state_->importer.schema();
  check_columns_fit(scan, "the scan", schema, "the writer");
  state_->run([&](Publisher& publisher) {
    publisher.read_from(input_files_of(scan));
    state_->written.rows += write_rows(scan, schema, publisher, state_->scheduler);
  });
}

void Writer::flush() {
  state_->run([](Publisher& publisher) { publisher.flush(); });
}

uint64_t Writer::buffered_bytes() const { return state_->publisher ? state_->publisher->buffered_bytes() : 0; }

Summary Writer::finish() {
  state_->run([&](Publisher& publisher) {
    publisher.finish();
    state_->written.bytes = publisher.bytes_written();
  });
  state_->publisher.reset();
  return state_->written;
}

}  // namespace tailrace
