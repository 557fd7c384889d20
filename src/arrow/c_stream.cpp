#include "arrow/c_stream.h"

#include <atomic>
#include <cerrno>
#include <deque>
#include <system_error>

#include "arrow/arrow_buffers.h"
#include "arrow/c_array.h"
#include "arrow/c_handle.h"
#include "arrow/c_schema.h"
#include "kernels/dispatch.h"

namespace tailrace {
namespace {

/// A consumer that still holds much of all that was allocated is collecting the batches, and not working through them.
Use expected_use() {
  if (!kernels::streaming_pays()) return Use::kSoon;
  constexpr uint64_t kCacheBytes = 4 * kMiB;
  const Counters& counters = current_counters();
  return counters.live_bytes > std::max(kCacheBytes, counters.bytes_allocated / 4) ? Use::kLater : Use::kSoon;
}

void check_status(int status, CHandle<ArrowArrayStream>& stream) {
  if (status == 0) return;
  const char* text = stream->get_last_error(stream.get());
  const ErrorCode code = status == ENOMEM      ? ErrorCode::kLimit
                         : status == ECANCELED ? ErrorCode::kCancelled
                         : status == ENOSYS    ? ErrorCode::kUnsupported
                         : status == EINVAL    ? ErrorCode::kCorrupt
                                               : ErrorCode::kIo;
  fail(code, "the Arrow stream failed: {}", text != nullptr ? text : std::generic_category().message(status));
}

int status_of(ErrorCode code) {
  switch (code) {
    case ErrorCode::kCorrupt:
    case ErrorCode::kInvalidArgument: return EINVAL;
    case ErrorCode::kUnsupported: return ENOSYS;
    case ErrorCode::kLimit: return ENOMEM;
    case ErrorCode::kCancelled: return ECANCELED;
    case ErrorCode::kIo: break;
  }
  return EIO;
}

class ImportedStream {
 public:
  explicit ImportedStream(CHandle<ArrowArrayStream> stream) : stream_(std::move(stream)), importer_(*read_schema()) {}

  const Field& schema() const { return importer_.schema(); }

  void claim() {
    if (claimed_.exchange(true)) fail(ErrorCode::kInvalidArgument, "an Arrow stream can be read only once");
  }

  std::optional<Batch> next() {
    CHandle<ArrowArray> batch;
    check_status(stream_->get_next(stream_.get(), batch.get()), stream_);
    if (!batch) return std::nullopt;
    return importer_.import(batch.get());
  }

 private:
  CHandle<ArrowSchema> read_schema() {
    CHandle<ArrowSchema> schema;
    check_status(stream_->get_schema(stream_.get(), schema.get()), stream_);
    return schema;
  }

  CHandle<ArrowArrayStream> stream_;
  BatchImporter importer_;
  std::atomic<bool> claimed_ = false;
};

/// The one pass that a stream allows.
class StreamPass final : public BatchPass {
 public:
  explicit StreamPass(std::shared_ptr<ImportedStream> stream) : stream_(std::move(stream)) { stream_->claim(); }

  std::optional<Batch> next() override { return stream_->next(); }

 private:
  std::shared_ptr<ImportedStream> stream_;
};

/// A scan under way: it keeps the scheduler's window full of batches that are being decoded.
class RunningScan {
 public:
  RunningScan(const ScanPlan& plan, const Field& schema, const std::shared_ptr<Run>& run, RowRange part)
      : schema_(schema),
        scheduler_(run, run->context().threads),
        batches_(plan.start(scheduler_, part)),
        queue_(scheduler_) {}

  std::optional<Column> next() {
    while (decoded_.empty()) {
      while (batches_ && queue_.has_room(last_bytes_)) submit_next();
      if (!decoded_.empty()) break;
      if (queue_.empty()) return std::nullopt;
      queue_.commit_oldest();
    }
    Column table = std::move(decoded_.front());
    decoded_.pop_front();
    return table;
  }

 private:
  void submit_next() {
    std::optional<Batch> batch;
    try {
      batch = batches_->next();
    } catch (...) {
      // The failure takes its turn, so that the rows before it arrive however many threads there are.
      queue_.submit_failure();
    }
    if (!batch) return batches_.reset();
    last_bytes_ = batch->bytes;
    // Neighbouring batches share segments. Threads that went through the columns in step would wait for each other to
    // read each of those, so they start at different columns.
    const unsigned threads = scheduler_.threads();
    const size_t first_column = submitted_++ % threads * batch->columns.size() / threads;
    queue_.submit(last_bytes_, [this, first_column, rows = std::move(*batch)]() -> TaskQueue::Commit {
      return [this, tables = share_result(decode_batch(rows, schema_, expected_use(), first_column))] {
        for (Column& table : *tables) decoded_.push_back(std::move(table));
      };
    });
  }

  const Field& schema_;
  Scheduler scheduler_;
  std::unique_ptr<BatchStream> batches_;  // Null once it has ended.
  uint64_t last_bytes_ = 0;
  uint64_t submitted_ = 0;
  std::deque<Column> decoded_;
  TaskQueue queue_;
};

struct ExportedStream {
  ArrowReader reader;
  std::exception_ptr failure = {};  // Keeps `message` alive.
  const char* message = nullptr;

  static ExportedStream& of(ArrowArrayStream* stream) { return *static_cast<ExportedStream*>(stream->private_data); }

  template <class Action>
  int guard(const Action& action) noexcept {
    try {
      action(reader);
      return 0;
    } catch (const Error& error) {
      return report(status_of(error.code()), error.what());
    } catch (const std::bad_alloc&) {
      return report(ENOMEM, "out of memory");
    } catch (const std::exception& error) {
      return report(EIO, error.what());
    } catch (...) {
      return report(EIO, "a callback of the host threw an exception");
    }
  }

  int report(int status, const char* text) noexcept {
    failure = std::current_exception();
    message = text;
    return status;
  }
};

}  // namespace

InputPtr stream_input(ArrowArrayStream* stream) {
  if (stream == nullptr || stream->release == nullptr) {
    fail(ErrorCode::kInvalidArgument, "an Arrow stream is missing or has been released");
  }
  const auto imported = std::make_shared<ImportedStream>(CHandle<ArrowArrayStream>(stream));
  return sequential_input(imported->schema(), std::nullopt,
                          [imported](const std::vector<uint32_t>&) { return std::make_unique<StreamPass>(imported); });
}

struct ArrowReader::State {
  ScanPlan plan;
  Field schema;
  std::shared_ptr<Run> run;
  RowRange part;
  std::unique_ptr<RunningScan> running = {};
  bool started = false;
  std::exception_ptr failure = {};
};

ArrowReader::ArrowReader(ScanPlan plan, Field schema, Context context, RowRange part,
                         std::shared_ptr<Counters> counters) {
  auto run = std::make_shared<Run>(std::move(context), std::move(counters));
  state_ = std::make_unique<State>(State{std::move(plan), exported_form(std::move(schema)), std::move(run), part});
}

ArrowReader::ArrowReader(ArrowReader&&) noexcept = default;
ArrowReader& ArrowReader::operator=(ArrowReader&&) noexcept = default;
ArrowReader::~ArrowReader() = default;

const Field& ArrowReader::schema() const { return state_->schema; }

bool ArrowReader::next(ArrowArray* out) {
  State& state = *state_;
  *out = {};
  if (state.failure) std::rethrow_exception(state.failure);
  const ResourceScope scope(state.run->resources());
  try {
    if (!std::exchange(state.started, true)) {
      state.running = std::make_unique<RunningScan>(state.plan, state.schema, state.run, state.part);
    }
    const std::optional<Column> table = state.running ? state.running->next() : std::nullopt;
    if (table) {
      export_array(*table, state.schema, out);
      return true;
    }
  } catch (...) {
    state.failure = std::current_exception();
    state.running.reset();
    throw;
  }
  state.running.reset();
  return false;
}

void export_stream(ArrowReader reader, ArrowArrayStream* out) {
  out->private_data = new ExportedStream{std::move(reader)};
  out->get_schema = [](ArrowArrayStream* self, ArrowSchema* schema) {
    return ExportedStream::of(self).guard([&](const ArrowReader& from) { export_schema(from.schema(), schema); });
  };
  out->get_next = [](ArrowArrayStream* self, ArrowArray* batch) {
    return ExportedStream::of(self).guard([&](ArrowReader& from) { from.next(batch); });
  };
  out->get_last_error = [](ArrowArrayStream* self) { return ExportedStream::of(self).message; };
  out->release = [](ArrowArrayStream* self) {
    delete &ExportedStream::of(self);
    self->release = nullptr;
  };
}

}  // namespace tailrace
