#include <mutex>

#include "api/access.h"
#include "api/reader_state.h"
#include "expr/bind.h"
#include "scan/batcher.h"
#include "tailrace/scan.h"

namespace tailrace {

struct ScanRun::State {
  explicit State(const Scan::State& scan)
      : plan(scan.plan),
        schema(scan.schema),
        run(std::make_shared<Run>(scan.context, scan.counters)),
        source(plan.source()) {}

  /// What a claim's reader is to read, or nothing at the end. Needs the lock.
  ArrowReader::StartStream next_stream() {
    if (plan.spec().counts_rows()) {
      if (claims != 0) return nullptr;
      return [all = source](Scheduler& scheduler) { return batches_of(all, scheduler); };
    }
    Scheduler scheduler(run, 1);
    std::optional<OpenSplit> split = source->next(scheduler);
    if (!split) return nullptr;
    rows_passed += split->rows_passed;
    return [all = source, only = share_result(std::move(split))](Scheduler& its_scheduler) {
      return batches_of(all, [only] { return std::exchange(*only, std::nullopt); }, its_scheduler);
    };
  }

  const ScanPlan plan;
  const Field schema;
  const std::shared_ptr<Run> run;
  const std::shared_ptr<SplitSource> source;

  std::mutex mutex;
  uint64_t claims = 0;
  std::atomic<uint64_t> rows_passed = 0;
};

ScanRun Scan::start() const { return ScanRun(std::make_shared<ScanRun::State>(*state_)); }

std::optional<ScanRun::Claim> ScanRun::claim() const {
  const ResourceScope scope(state_->run->resources());
  std::unique_lock lock(state_->mutex);
  ArrowReader::StartStream start = state_->next_stream();
  if (!start) return std::nullopt;
  const uint64_t index = state_->claims++;
  lock.unlock();
  ArrowReader batches(std::move(start), state_->schema, state_->run, 1);
  return Claim{index, Reader(std::make_unique<Reader::State>(Reader::State{std::move(batches)}))};
}

void ScanRun::prune(const Expr& condition) const {
  const ResourceScope scope(state_->run->resources());
  state_->source->prune_by(bind_filter(condition, state_->plan.table()->schema())->pruner());
}

Progress ScanRun::progress() const { return {.done = state_->rows_passed, .total = state_->plan.rows_to_pass()}; }

}  // namespace tailrace
