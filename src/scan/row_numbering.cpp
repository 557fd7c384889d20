#include "scan/row_numbering.h"

#include <deque>

#include "base/limits.h"
#include "scan/fragment_scan.h"

namespace tailrace {
namespace {

uint64_t count_rows(const Input& input, const Scheduler& scheduler) {
  if (const std::optional<uint64_t> rows = input.num_rows()) return *rows;
  uint64_t rows = 0;
  for (SplitWalker walker(input, {}); const std::optional<InputSplit> split = walker.next();) {
    scheduler.check_cancelled();
    rows = split->rows.end;
  }
  return rows;
}

}  // namespace

size_t RowNumbering::fragment_at(uint64_t row, Scheduler& scheduler) {
  const std::lock_guard lock(mutex_);
  const size_t count = table_->fragment_count();
  if (count == 1 && ends_.empty() && !table_->known_rows(0)) {
    ends_.push_back(table_->open(0, scheduler)->num_rows().value_or(kAllRows.end));
  }

  Fetcher& fetcher = scheduler.run().fetcher();
  std::deque<Lease> footers;  // Of the fragments from ends_.size() on.
  while (ends_.size() < count && (ends_.empty() || ends_.back() <= row)) {
    scheduler.check_cancelled();
    const size_t fragment = ends_.size();
    std::optional<uint64_t> rows = table_->known_rows(fragment);
    // No more footers are asked for ahead than have been needed so far, in case the row is near.
    while (!rows && footers.size() <= fragment && fragment + footers.size() < count && fetcher.has_room()) {
      const size_t next = fragment + footers.size();
      footers.push_back(table_->known_rows(next) ? nullptr : table_->fetch_footer(next, fetcher));
    }
    if (!rows) rows = count_rows(*table_->open(fragment, scheduler), scheduler);
    if (!footers.empty()) footers.pop_front();

    const uint64_t start = ends_.empty() ? 0 : ends_.back();
    if (*rows > limits::kRows - start) fail(ErrorCode::kLimit, "the files have over {} rows", limits::kRows);
    ends_.push_back(start + *rows);
  }
  return std::ranges::upper_bound(ends_, row) - ends_.begin();
}

RowRange RowNumbering::rows_of(size_t fragment) const {
  const std::lock_guard lock(mutex_);
  return {fragment == 0 ? 0 : ends_.at(fragment - 1), ends_.at(fragment)};
}

}  // namespace tailrace
