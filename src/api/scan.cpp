#include "tailrace/scan.h"

#include <mutex>

#include "api/access.h"
#include "api/reader_state.h"
#include "api/stream_export.h"
#include "arrow/c_schema.h"
#include "arrow/scan_reader.h"
#include "base/error.h"

namespace tailrace {
namespace {

/// Lets the threads that share an exported stream take turns.
class SharedReader final : public BatchProducer {
 public:
  explicit SharedReader(ArrowReader batches) : batches_(std::move(batches)) {}

  void export_schema(ArrowSchema* out) const override { tailrace::export_schema(batches_.schema(), out); }

  bool next(ArrowArray* out) override {
    const std::lock_guard lock(mutex_);
    return batches_.next(out);
  }

 private:
  ArrowReader batches_;
  std::mutex mutex_;
};

}  // namespace

Reader::Reader(std::unique_ptr<State> state) : state_(std::move(state)) {}
Reader::Reader(Reader&&) noexcept = default;
Reader& Reader::operator=(Reader&&) noexcept = default;
Reader::~Reader() = default;

bool Reader::next(ArrowArray* out) { return state_->batches.next(out); }

void Reader::export_stream(ArrowArrayStream* out) && {
  tailrace::export_stream(std::make_shared<SharedReader>(std::move(std::exchange(state_, nullptr)->batches)), out);
}

void Scan::export_schema(ArrowSchema* out) const { tailrace::export_schema(state_->schema, out); }

Scan Scan::with_layouts(const ArrowSchema& requested) const {
  State changed = *state_;
  changed.schema = apply_requested_schema(state_->schema, requested);
  changed.written_schema = changed.schema;
  return Access::make(std::move(changed));
}

Scan Scan::with_context(Context context) const {
  State changed = *state_;
  changed.context = std::move(context);
  return Access::make(std::move(changed));
}

Reader Scan::read() const {
  ArrowReader batches(state_->plan, state_->schema, state_->context, state_->counters);
  return Reader(std::make_unique<Reader::State>(Reader::State{std::move(batches)}));
}

Reader Scan::read(const Split& split) const {
  if (split.end < split.begin) {
    fail(ErrorCode::kInvalidArgument, "the split ends at row {}, before its start at {}", split.end, split.begin);
  }
  const auto start = [plan = state_->plan, split](Scheduler& scheduler) {
    return plan.start(scheduler, {split.begin, split.end});
  };
  ArrowReader batches(start, state_->schema, state_->split_run, 1);
  return Reader(std::make_unique<Reader::State>(Reader::State{std::move(batches)}));
}

std::vector<Split> Scan::splits() const {
  Scheduler scheduler(state_->context, state_->counters);
  const ResourceScope scope(scheduler.resources());
  std::vector<Split> splits;
  for (const RowRange rows : state_->plan.splits(scheduler)) splits.push_back({rows.begin, rows.end});
  if (state_->plan.spec().counts_rows() && splits.size() > 1) return {{splits.front().begin, splits.back().end}};
  return splits;
}

uint64_t Scan::count() const {
  Scheduler scheduler(state_->context, state_->counters);
  const ResourceScope scope(scheduler.resources());
  return state_->plan.count(scheduler);
}

Metrics Scan::metrics() const {
  const Counters& counters = *state_->counters;
  return {.bytes_read = counters.bytes_read,
          .read_requests = counters.read_requests,
          .splits_read = counters.splits,
          .splits_pruned = counters.splits_pruned,
          .segments_decoded = counters.segments_decoded,
          .peak_bytes = counters.peak_bytes};
}

}  // namespace tailrace
