#include "scan/fragment_scan.h"

#include "base/assert.h"

namespace tailrace {

FragmentScan::FragmentScan(const Input& input, InputRequest request, SplitRules rules)
    : num_rows_(input.num_rows()), rules_(rules) {
  request.split_bytes = rules.most_bytes;
  scan_ = input.scan(std::move(request));
}

const std::optional<FragmentScan::Spans>& FragmentScan::spans() const {
  return spans_.get([&]() -> std::optional<Spans> {
    const std::optional<std::vector<Boundary>> boundaries = scan_->boundaries();
    if (!boundaries) return std::nullopt;
    TAILRACE_ASSERT(num_rows_ == (boundaries->empty() ? 0 : boundaries->back().row));
    Spans found{.ends = merge_boundaries(*boundaries, rules_)};
    uint64_t start = 0;
    for (const Boundary& boundary : *boundaries) {
      if (!boundary.hard) continue;
      if (!boundary.divisible) found.indivisible.push_back({start, boundary.row});
      start = boundary.row;
    }
    return found;
  });
}

bool FragmentScan::is_indivisible_at(uint64_t row) const {
  if (!spans()) return false;
  const auto found = std::ranges::upper_bound(spans()->indivisible, row, {}, &RowRange::end);
  return found != spans()->indivisible.end() && found->begin < row;
}

bool FragmentScan::reads_ahead() const {
  const FileBytes* file = scan_->file();
  return file != nullptr && file->is_remote() && file->coalescing().max_open_requests > 0;
}

RowRange FragmentScan::first_split(RowRange rows) const {
  if (rows.empty() || is_sequential()) return rows;
  return {rows.begin, std::min(rows.end, split_end(spans()->ends, rows.begin, rules_))};
}

uint64_t FragmentScan::count_splits_within(RowRange rows) const {
  if (is_sequential()) return 0;
  const std::vector<uint64_t>& ends = spans()->ends;
  uint64_t count = 0;
  for (uint64_t row = rows.begin; row < rows.end;) {
    const bool starts_split = row != rows.begin || row == 0 || split_end(ends, row - 1, rules_) == row;
    row = split_end(ends, row, rules_);
    if (starts_split && row <= rows.end) ++count;
  }
  return count;
}

Verdicts FragmentScan::judge(const Pruner& pruner, RowRange rows, Depth depth) const {
  const auto zones_at = [this](ZoneIndex::Level level) {
    return [this, level](const ColumnPath& column, RowRange part) { return scan_->zones(column, part, level); };
  };
  Evidence evidence{.zones = {zones_at(ZoneIndex::Level::kFooter)}};
  if (depth >= Depth::kIndex) evidence.zones.emplace_back(zones_at(ZoneIndex::Level::kIndex));
  if (depth >= Depth::kProbes) {
    evidence.probe = [this](const ColumnPath& column, std::span<const Scalar> values, RowRange part) {
      return scan_->may_contain(column, values, part);
    };
  }
  return pruner.judge(rows, evidence);
}

std::vector<Extent> FragmentScan::evidence_extents(const Pruner& pruner, RowRange rows, Depth depth) const {
  std::vector<Extent> extents;
  if (depth == Depth::kIndex) {
    for (const ColumnPath& column : pruner.columns()) scan_->add_zone_extents(column, rows, extents);
  } else if (depth == Depth::kProbes) {
    for (const ColumnPath& column : pruner.probed_columns()) scan_->add_probe_extents(column, rows, extents);
  }
  return extents;
}

Lease FragmentScan::fetch(Fetcher& fetcher, std::span<const size_t> columns, const Selection& rows) const {
  const FileBytes* file = scan_->file();
  if (file == nullptr || !file->is_remote() || rows.empty()) return nullptr;
  std::vector<Extent> extents;
  for (const size_t column : columns) scan_->add_extents(column, rows, extents);
  return fetcher.fetch(*file, std::move(extents));
}

SplitWalker::SplitWalker(const Input& input, std::vector<ColumnPath> columns)
    : fragment_(input, {.columns = std::move(columns)}, {}),
      cursor_(fragment_.input().cursor()),
      remaining_{0, input.num_rows().value_or(kAllRows.end)} {}

std::optional<InputSplit> SplitWalker::next() {
  // A sequential input is asked once more after its last row, since damage may follow that.
  const RowRange wanted =
      fragment_.is_sequential() ? RowRange{remaining_.begin, kAllRows.end} : fragment_.first_split(remaining_);
  std::optional<InputSplit> split = wanted.empty() ? std::nullopt : cursor_->next(wanted);
  if (split) remaining_.begin = split->rows.end;
  return split;
}

}  // namespace tailrace
