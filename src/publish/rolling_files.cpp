#include "publish/rolling_files.h"

#include <algorithm>

#include "scan/used_entries.h"

namespace tailrace {
namespace {

class OpenDraft final : private Sink {
 public:
  OpenDraft(const DraftMaker& maker, std::string partition, Scheduler& scheduler)
      : staging_(maker.staging),
        draft_{.partition = std::move(partition), .name = staging_.new_draft()},
        output_(maker.kind.make_output(maker.schema, *this, scheduler)) {}

  const Draft& draft() const { return draft_; }
  Output& output() const { return *output_; }

  void add(Batch batch) {
    draft_.rows += batch.rows;
    output_->write(std::move(batch));
  }

  Draft finish() {
    output_->finish();
    if (draft_.bytes == 0) write({});
    return draft_;
  }

 private:
  void write(ByteSpan bytes) override {
    staging_.append(draft_.name, bytes);
    draft_.bytes += bytes.size();
  }

  Staging& staging_;
  Draft draft_;
  std::unique_ptr<Output> output_;
};

uint64_t exact_bytes(const Batch& batch, RowRange rows) {
  uint64_t bytes = 0;
  for (const ArrayPtr& column : batch.columns) {
    bytes = saturating_add(bytes, decoded_bytes(*column, rows, Measure::kExact));
  }
  return bytes;
}

/// Fills files to a size in steps. Rows have a stored size only once they are flushed, and each flush ends a row group,
/// so the steps should be few. Each takes as many decoded bytes as would fill the file if they were stored as tightly
/// as those of the step before.
class SizeSteps {
 public:
  SizeSteps(uint64_t file_bytes, bool is_text)
      // Text can be many times as long as its values, and loses nothing by a flush, so it starts with a short step.
      : file_bytes_(file_bytes), step_bytes_(is_text ? ceil_div(file_bytes, kShortSteps) : file_bytes) {}

  /// Takes rows from the start of `rows` until the step is complete, and returns how many. It takes at least one.
  uint64_t take(const Batch& batch, RowRange rows) {
    // Runs of rows double for as long as they fit and then halve, so that the work follows the rows that are taken.
    constexpr uint64_t kFirstRun = 1024;
    uint64_t taken = 0;
    bool is_growing = true;
    for (uint64_t run = kFirstRun; taken < rows.size() && !is_step_complete();) {
      run = std::min(run, rows.size() - taken);
      const uint64_t bytes = exact_bytes(batch, {rows.begin + taken, rows.begin + taken + run});
      if (run > 1 && bytes >= step_bytes_ - taken_bytes_) {
        is_growing = false;
        run /= 2;
        continue;
      }
      taken += run;
      taken_bytes_ = saturating_add(taken_bytes_, bytes);
      if (is_growing) run *= 2;
    }
    return taken;
  }

  bool is_step_complete() const { return taken_bytes_ >= step_bytes_; }

  /// Ends a step after which the file has `stored` bytes, and returns whether it is full.
  bool end_step(uint64_t stored) {
    const auto gained = static_cast<double>(std::max<uint64_t>(stored - std::exchange(stored_, stored), 1));
    decoded_per_stored_ = static_cast<double>(taken_bytes_) / gained;
    plan_step();
    return stored >= file_bytes_;
  }

  void start_file() {
    stored_ = 0;
    plan_step();
  }

 private:
  static constexpr uint64_t kShortSteps = 32;

  void plan_step() {
    taken_bytes_ = 0;
    if (!decoded_per_stored_) return;
    // It aims a little high, since falling short costs a tiny row group. But later rows may not compress at all, so a
    // step is never much larger than a file.
    const uint64_t missing = file_bytes_ - std::min(stored_, file_bytes_) + file_bytes_ / kShortSteps;
    const auto most = static_cast<double>(std::max(file_bytes_, kMiB));
    step_bytes_ = static_cast<uint64_t>(std::clamp(static_cast<double>(missing) * *decoded_per_stored_, 1.0, most));
  }

  const uint64_t file_bytes_;
  uint64_t step_bytes_;
  uint64_t taken_bytes_ = 0;
  uint64_t stored_ = 0;
  std::optional<double> decoded_per_stored_;
};

class RollingFiles final : public DraftingOutput {
 public:
  RollingFiles(const DraftMaker& maker, std::string partition, Scheduler& scheduler)
      : maker_(maker),
        partition_(std::move(partition)),
        scheduler_(scheduler),
        most_rows_(maker.kind.most_rows.value_or(UINT64_MAX)) {
    if (maker.kind.enough_bytes) steps_.emplace(*maker.kind.enough_bytes, maker.kind.is_text);
  }

  void write(Batch batch) override {
    // Otherwise each of many files would repeat all of a large dictionary.
    if (steps_ || maker_.kind.most_rows) batch = with_used_entries(std::move(batch), maker_.schema);
    for (uint64_t begin = 0; begin < batch.rows;) {
      scheduler_.check_cancelled();
      if (!open_) open_.emplace(maker_, partition_, scheduler_);
      uint64_t rows = std::min(batch.rows - begin, most_rows_ - open_->draft().rows);
      if (steps_) rows = steps_->take(batch, {begin, begin + rows});
      open_->add(rows == batch.rows ? batch : batch.slice({begin, begin + rows}));
      begin += rows;
      if (open_->draft().rows == most_rows_ || has_enough_bytes()) finish_file();
    }
  }

  void flush() override {
    if (open_) open_->output().flush();
  }

  void finish() override {
    if (open_) finish_file();
  }

  uint64_t buffered_bytes() const override { return open_ ? open_->output().buffered_bytes() : 0; }
  std::vector<Draft> take_drafts() override { return std::move(drafts_); }

 private:
  bool has_enough_bytes() {
    if (!steps_ || !steps_->is_step_complete()) return false;
    flush();
    return steps_->end_step(open_->draft().bytes);
  }

  void finish_file() {
    drafts_.push_back(open_->finish());
    open_.reset();
    if (steps_) steps_->start_file();
  }

  const DraftMaker& maker_;
  const std::string partition_;
  Scheduler& scheduler_;
  const uint64_t most_rows_;
  std::optional<SizeSteps> steps_;
  std::vector<Draft> drafts_;
  std::optional<OpenDraft> open_;
};

}  // namespace

std::unique_ptr<DraftingOutput> DraftMaker::rolling_files(std::string partition, Scheduler& scheduler) const {
  return std::make_unique<RollingFiles>(*this, std::move(partition), scheduler);
}

Draft DraftMaker::empty_file(std::string partition, Scheduler& scheduler) const {
  return OpenDraft(*this, std::move(partition), scheduler).finish();
}

}  // namespace tailrace
