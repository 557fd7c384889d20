#include "arrow/scan_reader.h"

#include <climits>
#include <deque>

#include "arrow/arrow_buffers.h"
#include "arrow/c_array.h"
#include "arrow/c_schema.h"
#include "kernels/dispatch.h"

namespace tailrace {
namespace {

/// A consumer that still holds much of all that was allocated is collecting the batches, and not working through them.
StoreMode choose_store_mode() {
  if (!kernels::streaming_pays()) return StoreMode::kCached;
  constexpr uint64_t kCacheBytes = 4 * kMiB;
  const Counters& counters = current_counters();
  return counters.live_bytes > std::max(kCacheBytes, counters.bytes_allocated / 4) ? StoreMode::kNonTemporal
                                                                                   : StoreMode::kCached;
}

/// A scan under way: it keeps its queue full of batches that are being decoded.
class RunningScan {
 public:
  RunningScan(const ArrowReader::StartStream& start, const Field& schema, std::shared_ptr<Run> run, unsigned threads)
      : schema_(schema), scheduler_(std::move(run), threads), batches_(start(scheduler_)), queue_(scheduler_) {}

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
      return [this, tables = share_result(decode_batch(rows, schema_, choose_store_mode(), first_column))] {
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

}  // namespace

struct ArrowReader::State {
  StartStream start;  // Empty once it has been called.
  Field schema;
  std::shared_ptr<Run> run;
  unsigned threads;
  std::unique_ptr<RunningScan> running = {};
  std::exception_ptr failure = {};
};

ArrowReader::ArrowReader(StartStream start, Field schema, std::shared_ptr<Run> run, unsigned threads) {
  state_ = std::make_unique<State>(State{std::move(start), exported_form(std::move(schema)), std::move(run), threads});
}

ArrowReader::ArrowReader(ScanPlan plan, Field schema, Context context, std::shared_ptr<Counters> counters)
    : ArrowReader([plan = std::move(plan)](Scheduler& scheduler) { return plan.start(scheduler); }, std::move(schema),
                  std::make_shared<Run>(std::move(context), std::move(counters)), UINT_MAX) {}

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
    if (const StartStream start = std::exchange(state.start, nullptr)) {
      state.running = std::make_unique<RunningScan>(start, state.schema, state.run, state.threads);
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

}  // namespace tailrace
