#include "scan/split_order.h"

#include <algorithm>

namespace tailrace {
namespace {

struct BoundedSplit {
  RowRange rows;
  Scalar bound;
};

/// Splits whose bounds are not known come last.
struct ComesSooner {
  bool greatest_first;

  bool operator()(const Scalar& a, const Scalar& b) const {
    if (!is_known(a) || !is_known(b)) return is_known(a);
    return greatest_first ? a > b : a < b;
  }
};

}  // namespace

std::optional<std::vector<RowRange>> splits_by_bound(const ScanPlan& plan, const ScanPlan::State& checked,
                                                     const ColumnPath& column, bool greatest_first,
                                                     Scheduler& scheduler) {
  // Among many files, their footers are enough to go by, and most of their zone maps need then never be read.
  const bool is_one_file = checked.table->fragment_count() == 1;
  const ZoneIndex::Level level = is_one_file ? ZoneIndex::Level::kIndex : ZoneIndex::Level::kFooter;
  const ComesSooner comes_sooner{greatest_first};
  const auto can_jump_within = [](const FragmentScan& fragment) {
    return !fragment.is_sequential() && !fragment.reads_ahead();
  };
  if (!known_rows(*checked.table) || !can_jump_within(*checked.open(0, scheduler))) return std::nullopt;

  std::vector<BoundedSplit> splits;
  for (const RowRange rows : plan.splits(scheduler)) {
    const size_t index = checked.numbering.fragment_at(rows.begin, scheduler);
    const uint64_t first_row = checked.numbering.rows_of(index).begin;
    const std::shared_ptr<const FragmentScan> fragment = checked.open(index, scheduler);
    if (!can_jump_within(*fragment)) return std::nullopt;
    Scalar bound;
    for (Zone& zone : fragment->input().zones(column, {rows.begin - first_row, rows.end - first_row}, level)) {
      Scalar& its_bound = greatest_first ? zone.statistics.max : zone.statistics.min;
      if (comes_sooner(its_bound, bound)) bound = std::move(its_bound);
    }
    splits.push_back({rows, std::move(bound)});
  }
  if (std::ranges::is_sorted(splits, comes_sooner, &BoundedSplit::bound)) return std::nullopt;

  std::ranges::stable_sort(splits, comes_sooner, &BoundedSplit::bound);
  std::vector<RowRange> ranges;
  for (const BoundedSplit& split : splits) {
    if (!ranges.empty() && ranges.back().end == split.rows.begin) {
      ranges.back().end = split.rows.end;
    } else {
      ranges.push_back(split.rows);
    }
  }
  return ranges;
}

}  // namespace tailrace
