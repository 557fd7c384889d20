#include "scan/filter_step.h"

#include <array>

#include "array/detached.h"
#include "array/operators.h"
#include "array/plain.h"
#include "array/wrapper_array.h"
#include "expr/filter.h"

namespace tailrace {
namespace {

/// Without a filter, a split's task does little, so large splits are not worth holding far ahead.
constexpr uint64_t kUnfilteredBytesAheadPerThread = 8 * kMiB;

/// Of splits whose results are on their way. It bounds what their filters' columns hold meanwhile.
constexpr size_t kMostTestedSplits = 64;

/// Keeps the bytes that were fetched for an array until it has been decoded, which may be long after its split is gone.
class LeasedArray final : public WrapperArray {
 public:
  using Leases = std::array<Lease, 2>;

  LeasedArray(ArrayPtr array, Leases leases)
      : WrapperArray(array->encoding(), array->type(), array->size()),
        array_(std::move(array)),
        leases_(std::move(leases)) {}

  ArrayPtr field(size_t index) const override { return std::make_shared<LeasedArray>(array_->field(index), leases_); }

 private:
  const Array& target(uint64_t) const override { return *array_; }

  ArrayPtr array_;
  Leases leases_;
};

ArrayPtr row_numbers(const Selection& rows) {
  Vector<uint64_t> numbers(rows.size());
  for (uint64_t i = 0; i < rows.size(); ++i) numbers[i] = rows[i];
  return fixed_array(number_type(NumberType::kU64), rows.size(), numbers.finish(), sizeof(uint64_t));
}

Selection apply_filter(const ScanPlan::State& plan, const OpenSplit& split) {
  std::vector<ArrayPtr> arrays;
  arrays.reserve(plan.filter_sources.size());
  for (const size_t source : plan.filter_sources) {
    arrays.push_back(with_error_place(split.input.columns[source], plan.places[source]));
  }
  return plan.spec.where->apply(arrays, split.rows);
}

Batch project_rows(const ScanPlan::State& plan, const OpenSplit& split, const Selection& rows, const Lease& results) {
  Batch batch{.rows = rows.size()};
  batch.columns.reserve(plan.results.size() + 1);
  for (const ScanPlan::State::Result& result : plan.results) {
    ArrayPtr column = with_error_place(split.input.columns[result.source], plan.places[result.source]);
    if (split.lease || results) {
      column = std::make_shared<LeasedArray>(std::move(column), LeasedArray::Leases{split.lease, results});
    }
    column = select(std::move(column), rows);
    if (result.fill) column = zip(validity_of(column), column, repeat(result.fill, rows.size()));
    batch.columns.push_back(std::move(column));
  }
  if (!plan.spec.row_index_column.empty()) {
    batch.columns.push_back(row_numbers(rows.plus(split.first_row + split.input.rows.begin)));
  }
  return batch;
}

bool is_filtered_text(const ScanPlan::State& plan, size_t column) {
  const Field& field = plan.schema.type->fields[column];
  return field.type->shape() == Shape::kBytes && !field.form.dictionary &&
         std::ranges::count(plan.filter_sources, plan.results[column].source) != 0;
}

}  // namespace

FilterStep::FilterStep(std::shared_ptr<SplitSource> source, NextSplit next_split, Scheduler& scheduler,
                       uint64_t batch_bytes)
    : source_(std::move(source)),
      plan_(source_->plan()),
      next_split_(std::move(next_split)),
      scheduler_(scheduler),
      batch_bytes_(batch_bytes),
      rows_wanted_(plan_.spec.most_matches()),
      queue_(scheduler) {}

std::optional<FilteredSplit> FilterStep::next() {
  try {
    while (!failure_ && should_test_more()) {
      submit_splits();
      if (queue_.empty()) break;
      queue_.commit_oldest();
    }
  } catch (...) {
    failure_ = std::current_exception();
  }
  if (tested_.empty()) {
    if (failure_) std::rethrow_exception(failure_);
    return std::nullopt;
  }
  Tested tested = std::move(tested_.front());
  tested_.pop_front();
  return tested.finished ? *std::move(tested.finished) : finish(tested);
}

/// While the oldest split's results are on their way, later splits are tested, so that their requests share the wait.
bool FilterStep::should_test_more() const {
  if (tested_.empty()) return true;
  const Tested& oldest = tested_.front();
  return !oldest.finished && !oldest.results->has_arrived() && tested_.size() < kMostTestedSplits &&
         scheduler_.run().fetcher().has_room();
}

void FilterStep::submit_splits() {
  const uint64_t most_ahead = plan_.spec.where ? UINT64_MAX : kUnfilteredBytesAheadPerThread * scheduler_.threads();
  while (next_split_ && rows_wanted_ > 0 && queue_.has_room(0) && bytes_ahead_ < most_ahead) {
    try {
      if (!upcoming_) upcoming_ = next_split_();
    } catch (...) {
      queue_.submit_failure();
    }
    if (!upcoming_) {
      next_split_ = nullptr;
      return;
    }
    // A lease has counted the stored bytes already.
    const uint64_t stored_bytes = upcoming_->lease ? 0 : upcoming_->input.stored_bytes;
    const uint64_t bytes = stored_bytes + upcoming_->rows.size() * sizeof(uint32_t);
    if (!queue_.has_room(bytes)) return;
    if (!upcoming_->needs_filter) {
      upcoming_->rows = upcoming_->rows.slice(0, std::min(upcoming_->rows.size(), rows_wanted_));
      rows_wanted_ -= upcoming_->rows.size();
    }
    bytes_ahead_ += bytes;
    queue_.submit(bytes, [this, bytes, split = *std::exchange(upcoming_, std::nullopt)]() mutable -> TaskQueue::Commit {
      return [this, bytes, tested = share_result(test(std::move(split)))] {
        bytes_ahead_ -= bytes;
        ++current_counters().splits;
        current_counters().rows_scanned += tested->split.rows_passed;
        if (tested->split.needs_filter) rows_wanted_ -= std::min(rows_wanted_, tested->rows.size());
        if (!tested->rows.empty()) tested_.push_back(std::move(*tested));
      };
    });
  }
}

/// Runs on any thread.
FilterStep::Tested FilterStep::test(OpenSplit split) const {
  Selection rows = split.needs_filter ? apply_filter(plan_, split) : split.rows;
  if (split.needs_filter) source_->count_match(!rows.empty());
  rows = rows.slice(0, std::min(rows.size(), plan_.spec.most_matches()));

  Tested tested{std::move(split), std::move(rows)};
  const FragmentScan& fragment = *tested.split.fragment;
  if (!tested.split.has_results) {
    const Selection in_fragment = tested.rows.plus(tested.split.input.rows.begin);
    tested.results = fragment.fetch(scheduler_.run().fetcher(), plan_.result_sources, in_fragment);
    if (tested.results && fragment.reads_ahead() && !tested.results->has_arrived()) return tested;
  }
  if (!tested.rows.empty()) tested.finished = finish(tested);
  // What the result does not need is freed now, and not when the consumer gets to the split.
  tested.split.input.columns.clear();
  tested.split.lease = tested.results = nullptr;
  return tested;
}

FilteredSplit FilterStep::finish(const Tested& tested) const {
  const OpenSplit& split = tested.split;
  FilteredSplit filtered{.rows = project_rows(plan_, split, tested.rows, tested.results),
                         .stored_bytes = split.input.stored_bytes,
                         .is_sparse = plan_.spec.rows || tested.rows.size() < split.input.rows.size()};
  std::ranges::copy(cut_by_bytes(filtered.rows, plan_.schema, batch_bytes_), std::back_inserter(filtered.cuts));
  if (filtered.is_sparse && filtered.cuts.size() == 1) detach_columns(filtered, split);
  return filtered;
}

/// Decodes at once those columns of a split's few rows that would cost more if they stayed lazy.
void FilterStep::detach_columns(FilteredSplit& filtered, const OpenSplit& split) const {
  constexpr uint64_t kFewOf = 32;
  // A batch of a given length may gather a few rows from each of very many splits, and must not keep all those alive.
  // Nor may an output that gathers such rows hold on to the leases that later requests are waiting for.
  const bool is_gathered = plan_.spec.batch_rows != 0 || split.fragment->reads_ahead();
  const bool all = is_gathered && filtered.cuts[0].bytes < filtered.stored_bytes / 2;
  Batch& batch = filtered.rows;
  for (size_t i = 0; i < batch.columns.size(); ++i) {
    // Strings that the filter has just read are still in cache, and so are their symbols.
    const bool is_warm = batch.rows < split.input.rows.size() / kFewOf && is_filtered_text(plan_, i);
    if (!all && !is_warm) continue;
    // Their text is validated later, and an error must still name the column.
    const Field& field = plan_.schema.type->fields[i];
    batch.columns[i] = with_error_place(detached(*batch.columns[i], field), format("column \"{}\"", field.name));
  }
}

}  // namespace tailrace
