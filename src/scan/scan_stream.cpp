// A running scan: splits are filtered and measured ahead, and then handed out as batches of lazy arrays.
#include <deque>

#include "array/detached.h"
#include "array/operators.h"
#include "array/plain.h"
#include "expr/filter.h"
#include "scan/batch_cuts.h"
#include "scan/plan_state.h"

namespace tailrace {
namespace {

using Plan = ScanPlan::State;

/// What is left of a split.
struct Filtered {
  Batch rows;
  std::deque<BatchCut> cuts;  ///< Those not yet handed out.
  uint64_t stored_bytes = 0;
  bool is_sparse = false;  ///< Only some of the split's rows are left.
};

uint64_t count_fields(const Type& type) {
  uint64_t count = type.fields.size();
  for (const Field& field : type.fields) count += count_fields(*field.type);
  return count;
}

/// A few MiB keep the cost of a batch low and its data in cache. A wide table needs more for the same effect.
uint64_t target_batch_bytes(const Plan& plan, const Scheduler& scheduler) {
  const uint64_t usual = std::clamp(count_fields(*plan.schema.type) * 64 * kKiB, 6 * kMiB, 64 * kMiB);
  return scheduler.budget().share(Share::kBatch, usual);
}

ArrayPtr row_numbers(const Selection& rows) {
  Vector<uint64_t> numbers(rows.size());
  for (uint64_t i = 0; i < rows.size(); ++i) numbers[i] = rows[i];
  return fixed_array(number_type(NumberType::kU64), rows.size(), numbers.finish(), sizeof(uint64_t));
}

Selection apply_filter(const Plan& plan, const SelectedSplit& selected) {
  const InputSplit& split = selected.split;
  if (split.prefetch) split.prefetch(plan.filter_sources);
  std::vector<ArrayPtr> arrays;
  arrays.reserve(plan.filter_sources.size());
  for (const size_t source : plan.filter_sources) arrays.push_back(placed(split.columns[source], plan.places[source]));
  return plan.spec.where->apply(arrays, selected.rows);
}

Batch project_rows(const Plan& plan, const InputSplit& split, const Selection& rows) {
  if (split.prefetch) {
    std::vector<size_t> sources;
    sources.reserve(plan.results.size());
    for (const Plan::Result& result : plan.results) sources.push_back(result.source);
    split.prefetch(sources);
  }
  Batch batch{.rows = rows.size()};
  batch.columns.reserve(plan.results.size() + 1);
  for (const Plan::Result& result : plan.results) {
    ArrayPtr column = select(placed(split.columns[result.source], plan.places[result.source]), rows);
    if (result.fill) column = zip(validity_of(column), column, repeat(result.fill, rows.size()));
    batch.columns.push_back(std::move(column));
  }
  if (!plan.spec.row_index_column.empty()) batch.columns.push_back(row_numbers(rows.plus(split.rows.begin)));
  return batch;
}

class ScanStream final : public BatchStream {
 public:
  ScanStream(std::shared_ptr<const Plan> plan, Scheduler& scheduler, RowRange part)
      : plan_(std::move(plan)),
        scheduler_(scheduler),
        target_bytes_(target_batch_bytes(*plan_, scheduler)),
        rows_to_submit_(plan_->spec.limit.value_or(UINT64_MAX)),
        rows_to_deliver_(rows_to_submit_),
        walker_(std::in_place, *plan_, scheduler, part),
        queue_(std::in_place, scheduler) {}

  std::optional<Batch> next() override {
    const ResourceScope scope(scheduler_.resources());
    scheduler_.check_cancelled();
    std::vector<Batch> parts;
    Gathered gathered;
    while (rows_to_deliver_ > 0 && wants_more(gathered) && refill()) {
      if (!parts.empty() && !can_join(gathered)) break;
      parts.push_back(take_part(gathered));
    }
    if (rows_to_deliver_ == 0) stop();
    if (parts.size() <= 1) return parts.empty() ? std::nullopt : std::optional(std::move(parts[0]));
    return join(parts, gathered);
  }

 private:
  /// Totals of the parts of the batch that is being put together.
  struct Gathered {
    uint64_t parts = 0;
    uint64_t rows = 0;
    uint64_t bytes = 0;
    uint64_t stored_bytes = 0;
    bool is_sparse = true;
  };

  /// Without batch_rows, only the few rows that a selection leaves of some splits are joined. They cost less as one
  /// batch, and would be copied anyway.
  bool wants_more(const Gathered& gathered) const {
    constexpr uint64_t kMostParts = 64;
    if (plan_->spec.batch_rows != 0) return gathered.rows < plan_->spec.batch_rows;
    if (gathered.parts == 0) return true;
    return gathered.is_sparse && plan_->input->num_rows() && gathered.parts < kMostParts &&
           gathered.bytes < target_bytes_ / 16 && gathered.stored_bytes < target_bytes_;
  }

  bool can_join(const Gathered& gathered) const {
    const uint64_t bytes = saturating_add(gathered.bytes, current_.cuts.front().bytes);
    if (plan_->spec.batch_rows == 0) return current_.is_sparse && bytes <= target_bytes_;
    return bytes <= 1024 * kMiB;
  }

  Batch take_part(Gathered& gathered) {
    BatchCut& cut = current_.cuts.front();
    uint64_t rows = std::min(cut.rows.size(), rows_to_deliver_);
    if (plan_->spec.batch_rows != 0) rows = std::min(rows, plan_->spec.batch_rows - gathered.rows);
    Batch part = current_.rows.slice({cut.rows.begin, cut.rows.begin + rows});
    part.bytes = static_cast<uint64_t>(Uint128{cut.bytes} * rows / cut.rows.size());
    cut.rows.begin += rows;
    cut.bytes -= part.bytes;
    rows_to_deliver_ -= rows;
    gathered = {gathered.parts + 1, gathered.rows + rows, gathered.bytes + part.bytes,
                gathered.stored_bytes + current_.stored_bytes, gathered.is_sparse && current_.is_sparse};
    if (cut.rows.empty()) current_.cuts.pop_front();
    if (current_.cuts.empty()) current_ = {};
    return part;
  }

  Batch join(const std::vector<Batch>& parts, const Gathered& gathered) const {
    Batch batch{.rows = gathered.rows, .bytes = gathered.bytes};
    for (const Field& field : plan_->schema.type->fields) {
      std::vector<ArrayPtr> chunks;
      chunks.reserve(parts.size());
      for (const Batch& part : parts) chunks.push_back(part.columns[batch.columns.size()]);
      batch.columns.push_back(concatenate(field.type, std::move(chunks)));
    }
    return batch;
  }

  /// Makes current_ a split with rows left, and returns false if there is none.
  bool refill() {
    while (current_.cuts.empty() && queue_) {
      submit_splits();
      queue_->empty() ? stop() : queue_->commit_oldest();
    }
    return !current_.cuts.empty();
  }

  void stop() {
    queue_.reset();
    upcoming_.reset();
    walker_.reset();
    current_ = {};
  }

  /// Without a filter, a split's task does little, so large splits are not worth holding far ahead.
  bool is_far_enough_ahead() const { return !plan_->spec.where && bytes_ahead_ >= 8 * kMiB * scheduler_.threads(); }

  void submit_splits() {
    while (walker_ && rows_to_submit_ > 0 && queue_->has_room(0) && !is_far_enough_ahead()) {
      try {
        if (!upcoming_) upcoming_ = walker_->next();
      } catch (...) {
        // The rows before the failure are delivered first, as they would be with one thread.
        walker_.reset();
        queue_->submit(
            0, [failure = std::current_exception()]() -> TaskQueue::Commit { std::rethrow_exception(failure); });
        return;
      }
      if (!upcoming_) return walker_.reset();
      const uint64_t bytes = upcoming_->split.stored_bytes + upcoming_->rows.size() * sizeof(uint32_t);
      if (!queue_->has_room(bytes)) return;
      if (!plan_->spec.where) {
        upcoming_->rows = upcoming_->rows.slice(0, std::min(upcoming_->rows.size(), rows_to_submit_));
        rows_to_submit_ -= upcoming_->rows.size();
      }
      bytes_ahead_ += bytes;
      queue_->submit(bytes, [this, bytes, selected = *std::exchange(upcoming_, std::nullopt)]() -> TaskQueue::Commit {
        return [this, bytes, filtered = share_result(filter_split(selected)), rows = selected.split.rows] {
          bytes_ahead_ -= bytes;
          current_ = std::move(*filtered);
          count_split(rows);
        };
      });
    }
  }

  void count_split(RowRange rows) {
    ++current_counters().splits;
    current_counters().rows_scanned += rows.end - scanned_to_.value_or(rows.begin);
    scanned_to_ = rows.end;
  }

  /// Runs on any thread.
  Filtered filter_split(const SelectedSplit& selected) const {
    Selection rows = plan_->spec.where ? apply_filter(*plan_, selected) : selected.rows;
    rows = rows.slice(0, std::min(rows.size(), plan_->spec.limit.value_or(UINT64_MAX)));
    if (rows.empty()) return {};
    Filtered filtered{.rows = project_rows(*plan_, selected.split, rows),
                      .stored_bytes = selected.split.stored_bytes,
                      .is_sparse = plan_->spec.rows || rows.size() < selected.split.rows.size()};
    std::ranges::copy(cut_by_bytes(filtered.rows, plan_->schema, target_bytes_), std::back_inserter(filtered.cuts));
    if (filtered.is_sparse && filtered.cuts.size() == 1) detach_columns(filtered, selected.split.rows.size());
    return filtered;
  }

  /// Decodes at once those columns of a split's few rows that would cost more if they stayed lazy.
  void detach_columns(Filtered& filtered, uint64_t split_rows) const {
    constexpr uint64_t kFewOf = 32;
    // A batch of a given length may gather a few rows from each of very many splits, and must not keep all those alive.
    const bool all = plan_->spec.batch_rows != 0 && filtered.cuts[0].bytes < filtered.stored_bytes / 2;
    Batch& batch = filtered.rows;
    for (size_t i = 0; i < batch.columns.size(); ++i) {
      // Strings that the filter has just read are still in cache, and so are their symbols.
      const bool is_warm = batch.rows < split_rows / kFewOf && is_filtered_text(i);
      if (!all && !is_warm) continue;
      // Their text is validated later, and an error must still name the column.
      const Field& field = plan_->schema.type->fields[i];
      batch.columns[i] = placed(detached(*batch.columns[i], field), format("column \"{}\"", field.name));
    }
  }

  bool is_filtered_text(size_t column) const {
    const Field& field = plan_->schema.type->fields[column];
    return field.type->shape() == Shape::kBytes && !field.form.dictionary &&
           std::ranges::count(plan_->filter_sources, plan_->results[column].source) != 0;
  }

  std::shared_ptr<const Plan> plan_;
  Scheduler& scheduler_;
  uint64_t target_bytes_;
  uint64_t rows_to_submit_;  // Of the limit. With a filter, only rows_to_deliver_ can be counted down.
  uint64_t rows_to_deliver_;
  uint64_t bytes_ahead_ = 0;  // Of the splits in the queue.
  std::optional<uint64_t> scanned_to_;
  Filtered current_;
  std::optional<SplitWalker> walker_;
  std::optional<SelectedSplit> upcoming_;  // Found, but waiting for memory.
  std::optional<TaskQueue> queue_;
};

}  // namespace

std::unique_ptr<BatchStream> start_stream(std::shared_ptr<const Plan> plan, Scheduler& scheduler, RowRange part) {
  return std::make_unique<ScanStream>(std::move(plan), scheduler, part);
}

}  // namespace tailrace
