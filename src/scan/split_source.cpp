#include "scan/split_source.h"

namespace tailrace {
namespace {

constexpr size_t kMostSplitsPerLease = 32;
constexpr uint64_t kMostBytesPerLease = 32 * kMiB;

/// One match may be the only one, as in a search for a key.
constexpr int64_t kConvincingMatches = 2;

}  // namespace

SplitSource::SplitSource(std::shared_ptr<const ScanPlan::State> plan, RowRange part)
    : plan_(std::move(plan)), planner_(*plan_, part) {}

void SplitSource::prune_by(PrunerPtr pruner) {
  const std::lock_guard lock(mutex_);
  late_pruner_ = std::move(pruner);
}

/// The result's columns are wanted only where the filter leaves rows, so they are asked for while it mostly has.
bool SplitSource::expects_matches(const PlannedSplit& split) const {
  return !split.needs_filter || match_balance_ + (split.is_singled_out ? 1 : 0) > 0;
}

void SplitSource::add_extents(const PlannedSplit& split, bool with_results, std::vector<Extent>& extents) const {
  const Selection rows = plan_->select(split.rows, split.first_row).plus(split.rows.begin);
  if (rows.empty()) return;
  const auto add = [&](std::span<const size_t> columns) {
    for (const size_t column : columns) split.fragment->input().add_extents(column, rows, extents);
  };
  if (split.needs_filter) add(plan_->filter_sources);
  if (with_results) add(plan_->result_sources);
}

/// Asks for the bytes of the queue's split `first`, and of some that follow it in its file. A column's chunks often lie
/// side by side, so their requests can then be merged.
void SplitSource::request_from(size_t first, Run& run) {
  const FragmentScan& fragment = *queue_[first].planned.fragment;
  const FileBytes* file = fragment.input().file();
  if (file == nullptr || !file->is_remote() || fragment.is_sequential()) {
    queue_[first].has_results = true;
    requested_ = std::max(requested_, first + 1);
    return;
  }

  // One lease serves them all, so they take only a part of what may be in flight.
  const uint64_t most_bytes = run.budget().share(Share::kReadAhead, 4 * kMostBytesPerLease) / 4;
  std::vector<Extent> extents;
  uint64_t bytes = 0;
  size_t end = first;
  const auto may_join = [&](const Queued& next) {
    return next.planned.fragment.get() == &fragment && !next.has_results &&
           bytes + bytes / (end - first) <= most_bytes && extents.size() < file->coalescing().max_open_requests;
  };
  do {
    Queued& split = queue_[end++];
    split.has_results = expects_matches(split.planned);
    const size_t known = extents.size();
    add_extents(split.planned, split.has_results, extents);
    for (const Extent& extent : std::span(extents).subspan(known)) bytes += extent.length;
  } while (end < queue_.size() && may_join(queue_[end]));

  const Lease lease = run.fetcher().fetch(*file, std::move(extents));
  for (size_t index = first; index < end; ++index) queue_[index].lease = lease;
  requested_ = std::max(requested_, end);
}

void SplitSource::plan_ahead(Scheduler& scheduler) {
  while (queue_.size() - requested_ < kMostSplitsPerLease && queue_.size() <= planner_.reach() &&
         scheduler.run().fetcher().has_room()) {
    std::optional<PlannedSplit> planned = planner_.next_if_ready(scheduler);
    if (!planned) return;
    queue_.push_back({*std::move(planned)});
  }
}

/// The queue is not empty, and its first split is requested however little room there is.
void SplitSource::read_ahead(Scheduler& scheduler) {
  Run& run = scheduler.run();
  // Splits that were requested before the filter was seen to match need not wait for their own test.
  for (size_t index = 0; match_balance_ >= kConvincingMatches && index < requested_; ++index) {
    if (!queue_[index].has_results && run.fetcher().has_room()) request_from(index, run);
  }
  plan_ahead(scheduler);
  while (requested_ == 0 || (requested_ < queue_.size() && run.fetcher().has_room())) {
    request_from(requested_, run);
    plan_ahead(scheduler);
  }
  planner_.look_ahead(scheduler);
}

/// Leaves out the rows at either end of the split that the late pruner rules out.
void SplitSource::apply_late_pruner(PlannedSplit& planned) {
  const Verdicts verdicts = planned.fragment->judge(*late_pruner_, planned.rows, FragmentScan::Depth::kIndex);
  if (verdicts.back().verdict == Verdict::kNone) planned.rows.end = verdicts.back().rows.begin;
  if (verdicts.front().verdict == Verdict::kNone && !planned.rows.empty()) {
    planned.rows.begin = verdicts.front().rows.end;
  }
  if (planned.rows.empty()) ++current_counters().splits_pruned;
}

/// Takes the first split from the planned rows, or all of them if they hold none.
std::optional<OpenSplit> SplitSource::open(Queued& queued) {
  PlannedSplit& planned = queued.planned;
  const RowRange before = planned.rows;
  const bool is_sequential = planned.fragment->is_sequential();
  if (late_pruner_ && !is_sequential) apply_late_pruner(planned);
  RowRange wanted = plan_->narrow(planned.rows, planned.first_row);
  rows_skipped_ += std::exchange(planned.rows_skipped, 0);

  if (cursor_fragment_ != planned.fragment && !wanted.empty()) {
    cursor_ = planned.fragment->input().cursor();
    cursor_fragment_ = planned.fragment;
  }
  std::optional<InputSplit> input = wanted.empty() ? std::nullopt : cursor_->next(wanted);
  if (!input && !wanted.empty() && plan_->spec.rows) {
    fail(ErrorCode::kInvalidArgument, "rows has {}, which is past the input's last row",
         planned.first_row + wanted.begin);
  }
  planned.rows = {input && is_sequential ? input->rows.end : before.end, before.end};
  if (planned.rows.begin != kAllRows.end) rows_skipped_ += planned.rows.begin - before.begin;
  Selection rows = input ? plan_->select(input->rows, planned.first_row) : Selection();
  if (!input || rows.empty()) return std::nullopt;
  return OpenSplit{.fragment = planned.fragment,
                   .first_row = planned.first_row,
                   .input = *std::move(input),
                   .rows = std::move(rows),
                   .needs_filter = planned.needs_filter,
                   .rows_passed = std::exchange(rows_skipped_, 0),
                   .lease = queued.lease,
                   .has_results = queued.has_results};
}

std::optional<OpenSplit> SplitSource::next(Scheduler& scheduler) {
  const std::lock_guard lock(mutex_);
  while (true) {
    scheduler.check_cancelled();
    if (queue_.empty()) {
      std::optional<PlannedSplit> planned = planner_.next(scheduler);
      if (!planned) break;
      queue_.push_back({*std::move(planned)});
    }
    read_ahead(scheduler);
    planner_.extend_reach();
    std::optional<OpenSplit> split = open(queue_.front());
    if (queue_.front().planned.rows.empty()) {
      queue_.pop_front();
      --requested_;
    }
    if (split) return split;
  }
  cursor_ = nullptr;
  cursor_fragment_ = nullptr;
  return std::nullopt;
}

}  // namespace tailrace
