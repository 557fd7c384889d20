#include "scan/split_planner.h"

namespace tailrace {
namespace {

/// More than any store keeps open. The budget usually ends the reach sooner.
constexpr size_t kFullReach = 256;

/// Zone maps are consulted for this many rows at a time, so that a scan which ends early reads few of them.
constexpr uint64_t kStretchRows = 4'194'304;

bool has_arrived(const Lease& lease) { return !lease || lease->has_arrived(); }

bool is_in_doubt(const JudgedRows& range) { return range.verdict == Verdict::kSome; }

/// What a fragment's keys say, which holds for all of its rows alike.
Verdict judge_by_keys(const Pruner& pruner, const Table& table, size_t fragment) {
  constexpr RowRange kOneRow{0, 1};
  const auto zones = [&](const ColumnPath& column, RowRange) {
    const std::optional<Statistics> known = table.constant(fragment, column);
    return known ? std::vector<Zone>{{kOneRow, *known}} : std::vector<Zone>();
  };
  return pruner.judge(kOneRow, {.zones = {zones}}).front().verdict;
}

}  // namespace

SplitPlanner::SplitPlanner(const ScanPlan::State& plan, RowRange part)
    : plan_(plan),
      wanted_(intersect(part, plan.spec.row_range)),
      is_numbered_(wanted_ != kAllRows || plan.spec.rows || plan.spec.deleted_rows ||
                   !plan.spec.row_index_column.empty()),
      reach_(plan.spec.limit ? 0 : kFullReach),
      end_fragment_(plan.table->fragment_count()) {}

void SplitPlanner::extend_reach() { reach_ = std::min(2 * reach_ + 1, kFullReach); }

void SplitPlanner::number_rows(Scheduler& scheduler) {
  wanted_ = plan_.narrow(wanted_, 0);
  if (wanted_.empty()) {
    end_fragment_ = 0;
    return;
  }
  next_fragment_ = plan_.numbering.fragment_at(wanted_.begin, scheduler);
  const size_t last = plan_.numbering.fragment_at(wanted_.end - 1, scheduler);
  if (plan_.spec.rows && last == end_fragment_) {
    fail(ErrorCode::kInvalidArgument, "rows has {}, which is past the input's last row", wanted_.end - 1);
  }
  end_fragment_ = std::min(end_fragment_, last + 1);
}

/// Numbered within the fragment. They may reach past its end while its length is unknown.
RowRange SplitPlanner::wanted_rows(size_t fragment) const {
  if (!is_numbered_) return {0, plan_.table->known_rows(fragment).value_or(kAllRows.end)};
  const RowRange all = plan_.numbering.rows_of(fragment);
  const RowRange wanted = intersect(wanted_, all);
  return {wanted.begin - all.begin, wanted.end - all.begin};
}

bool SplitPlanner::add_candidate(Scheduler& scheduler) {
  while (next_fragment_ < end_fragment_) {
    const size_t index = next_fragment_++;
    const RowRange rows = wanted_rows(index);
    const bool is_selected = !is_numbered_ || !plan_.narrow(rows, plan_.numbering.rows_of(index).begin).empty();
    const Verdict verdict = plan_.pruner ? judge_by_keys(*plan_.pruner, *plan_.table, index) : Verdict::kAll;
    if (is_selected && verdict != Verdict::kNone) {
      Lease footer = plan_.table->fetch_footer(index, scheduler.run().fetcher());
      if (footer) reads_ahead_ = true;
      candidates_.push_back({index, verdict, std::exchange(skipped_before_candidate_, 0), std::move(footer)});
      return true;
    }
    if (is_selected) ++current_counters().splits_pruned;
    if (rows.end != kAllRows.end) skipped_before_candidate_ += rows.size();
  }
  return false;
}

void SplitPlanner::open_candidate(Scheduler& scheduler) {
  const Candidate candidate = std::move(candidates_.front());
  candidates_.pop_front();
  fragment_ = plan_.open(candidate.index, scheduler);
  first_row_ = is_numbered_ ? plan_.numbering.rows_of(candidate.index).begin : 0;
  reads_ahead_ = candidate.footer || fragment_->reads_ahead();
  skipped_before_stretch_ += candidate.rows_skipped;

  const RowRange rows = intersect(wanted_rows(candidate.index), {0, fragment_->num_rows().value_or(kAllRows.end)});
  if (rows.empty()) return;
  Verdicts verdicts{{rows, candidate.verdict}};
  if (candidate.verdict == Verdict::kSome) verdicts = fragment_->judge(*plan_.pruner, rows, Depth::kFooter);
  if (verdicts == Verdicts{{rows, Verdict::kNone}}) {
    ++current_counters().splits_pruned;
    if (rows.end != kAllRows.end) skipped_before_stretch_ += rows.size();
    return;
  }
  uncut_.assign(verdicts.begin(), verdicts.end());
}

bool SplitPlanner::add_stretch(Scheduler& scheduler, Waiting waiting) {
  while (true) {
    scheduler.check_cancelled();
    if (uncut_.empty()) {
      fragment_ = nullptr;
      if (candidates_.empty() && !add_candidate(scheduler)) return false;
      while (candidates_.size() < reach() && scheduler.run().fetcher().has_room() && add_candidate(scheduler)) {
      }
      if (waiting == Waiting::kRefused && (reach() == 0 || !has_arrived(candidates_.front().footer))) return false;
      open_candidate(scheduler);
      if (uncut_.empty()) extend_reach();
      continue;
    }

    JudgedRows& uncut = uncut_.front();
    JudgedRows cut{plan_.narrow(uncut.rows, first_row_), uncut.verdict};
    const bool has_zones = is_in_doubt(cut) && !cut.rows.empty() && !fragment_->is_sequential();
    if (has_zones && cut.rows.size() > kStretchRows) {
      cut.rows.end = fragment_->first_split({cut.rows.begin + kStretchRows, cut.rows.end}).end;
    }
    if (cut.rows.begin != kAllRows.end) skipped_before_stretch_ += cut.rows.begin - uncut.rows.begin;
    uncut.rows.begin = cut.rows.end;
    if (uncut.rows.empty()) uncut_.pop_front();
    if (cut.rows.empty()) continue;

    Stretch stretch{fragment_, first_row_, std::exchange(skipped_before_stretch_, 0), {cut}};
    if (has_zones) ask_for_evidence(stretch, Depth::kIndex, scheduler);
    stretches_.push_back(std::move(stretch));
    return true;
  }
}

void SplitPlanner::ask_for_evidence(Stretch& stretch, Depth depth, Scheduler& scheduler) const {
  const FragmentScan& fragment = *stretch.fragment;
  const FileBytes* file = fragment.input().file();
  const bool is_remote = file != nullptr && file->is_remote();
  std::vector<Extent> extents;
  if (is_remote || depth == Depth::kProbes) {
    for (const JudgedRows& range : stretch.verdicts) {
      if (!is_in_doubt(range)) continue;
      std::ranges::copy(fragment.evidence_extents(*plan_.pruner, range.rows, depth), std::back_inserter(extents));
    }
  }
  const bool is_useless = depth == Depth::kProbes && extents.empty();
  stretch.next_depth = is_useless ? std::nullopt : std::optional(depth);
  stretch.evidence = is_remote ? scheduler.run().fetcher().fetch(*file, std::move(extents)) : nullptr;
}

/// Returns whether the stretch's verdicts are final.
bool SplitPlanner::judge(Stretch& stretch, Scheduler& scheduler, Waiting waiting) const {
  if (!stretch.next_depth) return true;
  if (waiting == Waiting::kRefused && !has_arrived(stretch.evidence)) return false;
  const Depth depth = *std::exchange(stretch.next_depth, std::nullopt);
  const auto consult = [&](RowRange rows) { return stretch.fragment->judge(*plan_.pruner, rows, depth); };
  stretch.verdicts = refine(stretch.verdicts, Verdict::kSome, consult);
  if (depth == Depth::kIndex) ask_for_evidence(stretch, Depth::kProbes, scheduler);
  if (depth == Depth::kProbes) stretch.evidence = nullptr;
  return !stretch.next_depth;
}

std::optional<PlannedSplit> SplitPlanner::cut_split(Stretch& stretch) {
  skipped_before_split_ += std::exchange(stretch.rows_skipped, 0);
  Verdicts& verdicts = stretch.verdicts;
  const bool is_first = !std::exchange(stretch.has_given_split, true);
  for (; stretch.passed < verdicts.size(); ++stretch.passed) {
    RowRange& first = verdicts[stretch.passed].rows;
    const bool is_pruned = verdicts[stretch.passed].verdict == Verdict::kNone;
    if (is_pruned) current_counters().splits_pruned += stretch.fragment->count_splits_within(first);
    const uint64_t begin = is_pruned ? first.end : plan_.narrow(first, stretch.first_row).begin;
    if (begin != kAllRows.end) skipped_before_split_ += begin - first.begin;
    first.begin = begin;
    if (!first.empty()) break;
  }
  if (stretch.passed == verdicts.size()) return std::nullopt;

  // The split ends at its usual place, or where rows are pruned.
  const RowRange most = stretch.fragment->first_split({verdicts[stretch.passed].rows.begin, verdicts.back().rows.end});
  PlannedSplit split{.fragment = stretch.fragment,
                     .first_row = stretch.first_row,
                     .rows = {most.begin, most.begin},
                     .needs_filter = false,
                     .rows_skipped = std::exchange(skipped_before_split_, 0)};
  while (split.rows.end < most.end && verdicts[stretch.passed].verdict != Verdict::kNone) {
    JudgedRows& range = verdicts[stretch.passed];
    if (is_in_doubt(range) && plan_.spec.where) split.needs_filter = true;
    range.rows.begin = split.rows.end = std::min(range.rows.end, most.end);
    if (range.rows.empty()) ++stretch.passed;
  }
  const auto is_ruled_out = [](const JudgedRows& range) { return range.verdict == Verdict::kNone; };
  split.is_singled_out = is_first && std::ranges::any_of(verdicts, is_ruled_out) &&
                         std::ranges::all_of(std::span(verdicts).subspan(stretch.passed), is_ruled_out);
  return split;
}

/// Ends the plan with the exception being handled, in place of this stretch and all later ones.
void SplitPlanner::fail_from(size_t stretch) {
  failure_ = std::current_exception();
  stretches_.erase(stretches_.begin() + static_cast<ptrdiff_t>(std::min(stretch, stretches_.size())), stretches_.end());
  uncut_.clear();
  candidates_.clear();
  next_fragment_ = end_fragment_;
}

void SplitPlanner::look_ahead(Scheduler& scheduler) {
  const Fetcher& fetcher = scheduler.run().fetcher();
  size_t index = 0;
  try {
    for (; reach() != 0 && index < stretches_.size() && fetcher.has_room(); ++index) {
      judge(stretches_[index], scheduler, Waiting::kRefused);
    }
    index = SIZE_MAX;
    while (stretches_.size() < reach() && fetcher.has_room() && add_stretch(scheduler, Waiting::kRefused)) {
    }
  } catch (...) {
    fail_from(index);
  }
}

std::optional<PlannedSplit> SplitPlanner::advance(Scheduler& scheduler, Waiting waiting) {
  try {
    if (!std::exchange(has_started_, true) && is_numbered_) number_rows(scheduler);
    while (!stretches_.empty() || add_stretch(scheduler, waiting)) {
      Stretch& stretch = stretches_.front();
      if (stretch.next_depth && waiting == Waiting::kAllowed && !has_arrived(stretch.evidence)) {
        look_ahead(scheduler);  // Later stretches' requests share the wait that follows.
        if (stretches_.empty()) break;
      }
      if (!judge(stretch, scheduler, waiting)) {
        if (waiting == Waiting::kRefused) break;
        continue;
      }
      const bool is_fresh = stretch.passed == 0;
      if (std::optional<PlannedSplit> split = cut_split(stretch)) return split;
      if (is_fresh) extend_reach();
      stretches_.pop_front();
    }
  } catch (...) {
    fail_from(0);
  }
  return std::nullopt;
}

std::optional<PlannedSplit> SplitPlanner::next(Scheduler& scheduler) {
  std::optional<PlannedSplit> split = advance(scheduler, Waiting::kAllowed);
  if (!split && failure_) std::rethrow_exception(failure_);
  return split;
}

std::optional<PlannedSplit> SplitPlanner::next_if_ready(Scheduler& scheduler) {
  return advance(scheduler, Waiting::kRefused);
}

}  // namespace tailrace
