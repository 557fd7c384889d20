#include "run/memory_budget.h"

#include <algorithm>

#include "base/numbers.h"

namespace tailrace {
namespace {

struct ShareRule {
  /// The share is the limit divided by this.
  uint64_t divisor;
  /// Whether every thread holds one at a time. No such share may decide the bytes of a file.
  bool is_per_thread;
  /// Below this, the work would crawl or the file would swell, whatever the limit asks for.
  uint64_t floor;
};

constexpr ShareRule rule_for(Share part) {
  switch (part) {
    case Share::kReadAhead: return {.divisor = 4, .is_per_thread = false, .floor = 0};
    case Share::kSplit: return {.divisor = 4, .is_per_thread = true, .floor = 64 * kKiB};
    case Share::kBatch: return {.divisor = 8, .is_per_thread = true, .floor = 64 * kKiB};
    case Share::kTaskParts: return {.divisor = 4, .is_per_thread = true, .floor = 0};
    case Share::kSurvey: return {.divisor = 4, .is_per_thread = false, .floor = 0};
    case Share::kTextUnit: return {.divisor = 8, .is_per_thread = false, .floor = 32 * kKiB};
    case Share::kParquetGroup: return {.divisor = 2, .is_per_thread = false, .floor = 16 * kMiB};
    // The limit has to hold the group that is gathering, two that are being compressed, and the open dictionaries.
    case Share::kVortexGroup: return {.divisor = 4, .is_per_thread = false, .floor = 1 * kMiB};
    case Share::kPartitionRows: return {.divisor = 2, .is_per_thread = false, .floor = 16 * kMiB};
  }
  return {.divisor = 1};
}

}  // namespace

uint64_t MemoryBudget::share(Share part, uint64_t usual) const {
  if (limit_ == 0) return usual;
  const ShareRule rule = rule_for(part);
  const uint64_t fraction = limit_ / rule.divisor / (rule.is_per_thread ? threads_ : 1);
  return std::min(std::max(fraction, rule.floor), usual);
}

bool MemoryBudget::has_room(uint64_t bytes) const { return limit_ == 0 || saturating_add(in_flight_, bytes) <= limit_; }

}  // namespace tailrace
