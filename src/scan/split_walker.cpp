#include "base/search.h"
#include "scan/plan_state.h"

namespace tailrace {
namespace {

constexpr uint64_t kMostPrunedRows = uint64_t{1} << 30;

std::span<const uint64_t> numbers_within(const std::vector<uint64_t>& numbers, RowRange range) {
  const size_t first = count_below<uint64_t>(numbers, range.begin);
  return std::span(numbers).subspan(first, count_below<uint64_t>(numbers, range.end) - first);
}

}  // namespace

SplitWalker::SplitWalker(const ScanPlan::State& plan, const Scheduler& scheduler, RowRange part)
    : plan_(plan),
      scheduler_(scheduler),
      cursor_(plan.input_scan(scheduler).cursor()),
      remaining_(intersect(part, plan.spec.row_range)) {}

std::optional<SelectedSplit> SplitWalker::next() {
  while (cursor_) {
    scheduler_.check_cancelled();
    RowRange wanted = remaining_;
    if (plan_.spec.rows) {
      const auto numbers = numbers_within(*plan_.spec.rows, remaining_);
      wanted = numbers.empty() ? RowRange{} : RowRange{numbers.front(), saturating_add(numbers.back(), 1)};
    }
    // A cursor prunes without a look at the stop token, so it is given a vast table a part at a time.
    const uint64_t end = std::min(wanted.end, plan_.input->num_rows().value_or(0));
    const bool is_cut = plan_.request.prune && saturating_add(wanted.begin, kMostPrunedRows) < end;
    if (is_cut) wanted.end = wanted.begin + kMostPrunedRows;
    std::optional<InputSplit> split = wanted.empty() ? std::nullopt : cursor_->next(wanted);
    if (!split && is_cut) {
      remaining_.begin = wanted.end;
      continue;
    }
    if (!split) {
      cursor_.reset();
      // Unless statistics ruled them out, rows that were named and not found lie past the end.
      if (plan_.spec.rows && !wanted.empty() && !plan_.request.prune) {
        fail(ErrorCode::kInvalidArgument, "rows has {}, which is past the input's last row", wanted.begin);
      }
      break;
    }
    remaining_.begin = split->rows.end;
    Selection rows = select_rows(split->rows);
    if (rows.empty()) continue;
    return SelectedSplit{std::move(*split), std::move(rows)};
  }
  return std::nullopt;
}

Selection SplitWalker::select_rows(RowRange rows) const {
  const ScanSpec& spec = plan_.spec;
  const auto deleted = spec.deleted_rows ? numbers_within(*spec.deleted_rows, rows) : std::span<const uint64_t>();
  if (!spec.rows && deleted.empty()) return RowRange{0, rows.size()};
  if (deleted.empty()) {
    const auto numbers = numbers_within(*spec.rows, rows);
    Vector<uint32_t> offsets(numbers.size());
    for (size_t i = 0; i < numbers.size(); ++i) offsets[i] = numbers[i] - rows.begin;
    return Selection::from_offsets(0, std::move(offsets));
  }
  Bitmap keep(rows.size(), !spec.rows);
  if (spec.rows) {
    for (const uint64_t row : numbers_within(*spec.rows, rows)) keep.set(row - rows.begin, true);
  }
  for (const uint64_t row : deleted) keep.set(row - rows.begin, false);
  return Selection::from_mask(keep.view());
}

}  // namespace tailrace
