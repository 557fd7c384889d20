#include "scan/plan_state.h"

#include "base/search.h"

namespace tailrace {
namespace {

constexpr uint64_t kUsualSplitBytes = 16 * kMiB;

/// Each may hold a descriptor.
constexpr size_t kRecentFragments = 4;

RowRange shifted(RowRange rows, uint64_t first_row) {
  return {saturating_add(rows.begin, first_row), saturating_add(rows.end, first_row)};
}

std::span<const uint64_t> numbers_within(const RowNumbers& numbers, RowRange range) {
  if (!numbers) return {};
  const size_t first = count_below<uint64_t>(*numbers, range.begin);
  return std::span(*numbers).subspan(first, count_below<uint64_t>(*numbers, range.end) - first);
}

}  // namespace

std::shared_ptr<const FragmentScan> ScanPlan::State::open(size_t fragment, Scheduler& scheduler) const {
  SplitRules rules = spec.split_rules;
  rules.most_bytes = std::min(rules.most_bytes, scheduler.budget().share(Share::kSplit, kUsualSplitBytes));
  const auto find_recent = [&]() -> std::shared_ptr<const FragmentScan> {
    for (const OpenFragment& open : recent_) {
      if (open.index == fragment && open.split_bytes == rules.most_bytes) return open.scan;
    }
    return nullptr;
  };

  std::unique_lock lock(mutex_);
  if (auto found = find_recent()) return found;
  lock.unlock();
  auto opened = std::make_shared<const FragmentScan>(*table->open(fragment, scheduler), request, rules);
  lock.lock();
  if (auto found = find_recent()) return found;  // Another thread was quicker.
  recent_.push_back({fragment, rules.most_bytes, opened});
  if (recent_.size() > kRecentFragments) {
    const OpenFragment oldest = std::move(recent_.front());
    recent_.pop_front();
    lock.unlock();  // Closing it may call into the host.
  }
  return opened;
}

RowRange ScanPlan::State::narrow(RowRange rows, uint64_t first_row) const {
  if (!spec.rows || rows.empty()) return rows;
  const std::span<const uint64_t> numbers = numbers_within(spec.rows, shifted(rows, first_row));
  if (numbers.empty()) return {rows.end, rows.end};
  return {numbers.front() - first_row, numbers.back() - first_row + 1};
}

Selection ScanPlan::State::select(RowRange rows, uint64_t first_row) const {
  const RowRange numbered = shifted(rows, first_row);
  const std::span<const uint64_t> deleted = numbers_within(spec.deleted_rows, numbered);
  const std::span<const uint64_t> named = numbers_within(spec.rows, numbered);
  if (!spec.rows && deleted.empty()) return RowRange{0, rows.size()};
  if (deleted.empty()) {
    Vector<uint32_t> offsets(named.size());
    for (size_t i = 0; i < named.size(); ++i) offsets[i] = named[i] - numbered.begin;
    return Selection::from_offsets(0, std::move(offsets));
  }
  Bitmap keep(rows.size(), !spec.rows);
  for (const uint64_t row : named) keep.set(row - numbered.begin, true);
  for (const uint64_t row : deleted) keep.set(row - numbered.begin, false);
  return Selection::from_mask(keep.view());
}

}  // namespace tailrace
