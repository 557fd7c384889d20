#include "scan/split_source.h"

namespace tailrace {

SplitSource::SplitSource(std::shared_ptr<const ScanPlan::State> plan, RowRange part)
    : plan_(std::move(plan)), planner_(*plan_, part) {}

void SplitSource::prune_by(PrunerPtr pruner) {
  const std::lock_guard lock(mutex_);
  late_pruner_ = std::move(pruner);
}

void SplitSource::request(PlannedSplit planned, Scheduler& scheduler) {
  Requested& requested = requested_.emplace_back(Requested{std::move(planned)});
  const PlannedSplit& split = requested.planned;
  const FileBytes* file = split.fragment->input().file();
  if (file == nullptr || !file->is_remote() || split.fragment->is_sequential()) {
    requested.has_results = true;
    return;
  }

  // The result's columns are wanted only where the filter leaves rows, so they are asked for while it mostly has.
  requested.has_results = !split.needs_filter || match_balance_ > 0;
  std::vector<size_t> columns = split.needs_filter ? plan_->filter_sources : std::vector<size_t>();
  if (requested.has_results) columns.insert(columns.end(), plan_->result_sources.begin(), plan_->result_sources.end());
  const Selection rows = plan_->select(split.rows, split.first_row).plus(split.rows.begin);
  requested.lease = split.fragment->fetch(scheduler.run().fetcher(), columns, rows);
}

void SplitSource::read_ahead(Scheduler& scheduler) {
  while (requested_.size() <= planner_.reach() && planner_.reach() != 0 && scheduler.run().fetcher().has_room()) {
    std::optional<PlannedSplit> planned = planner_.next_if_ready(scheduler);
    if (!planned) break;
    request(*std::move(planned), scheduler);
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
std::optional<OpenSplit> SplitSource::open(Requested& requested) {
  PlannedSplit& planned = requested.planned;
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
                   .lease = requested.lease,
                   .has_results = requested.has_results};
}

std::optional<OpenSplit> SplitSource::next(Scheduler& scheduler) {
  const std::lock_guard lock(mutex_);
  while (true) {
    scheduler.check_cancelled();
    if (requested_.empty()) {
      std::optional<PlannedSplit> planned = planner_.next(scheduler);
      if (!planned) break;
      request(*std::move(planned), scheduler);
    }
    read_ahead(scheduler);
    planner_.extend_reach();
    std::optional<OpenSplit> split = open(requested_.front());
    if (requested_.front().planned.rows.empty()) requested_.pop_front();
    if (split) return split;
  }
  cursor_ = nullptr;
  cursor_fragment_ = nullptr;
  return std::nullopt;
}

}  // namespace tailrace
