#pragma once

#include <algorithm>
#include <chrono>

namespace tailrace {

enum class PageSize { kSmall, kHuge };

/// Chooses the pages that back each 2 MiB of fresh memory, by what the faults before have cost.
///
/// A huge page is usually six times cheaper than its 512 small ones. But many virtual machines hand free huge pages
/// back to their host, which then has to fault each in again. One such machine took, for 2 MiB, 0.14 ms for a huge page
/// that it had kept, 7.7 ms for one that it had handed back, and 0.8 ms for small pages. Those come from scraps that
/// are too small to hand back, and cost 9 ms once the scraps run out. So neither size is always right.
class PageSizeChooser {
 public:
  using Cost = std::chrono::microseconds;

  PageSize preferred() const {
    return huge_cost_ <= std::max(small_cost_, kCheap) ? PageSize::kHuge : PageSize::kSmall;
  }

  /// The size for memory whose cost will be recorded. Costs change, so now and then this is the dearer one: as often as
  /// adds only a small share to the time spent.
  PageSize next() const {
    const bool retries = huge_cost_ > kCheap && spent_on_preferred_ >= kRetryRatio * abs(huge_cost_ - small_cost_);
    if (!retries) return preferred();
    return preferred() == PageSize::kHuge ? PageSize::kSmall : PageSize::kHuge;
  }

  void record(PageSize size, Cost cost) {
    spent_on_preferred_ = size == preferred() ? spent_on_preferred_ + cost : Cost(0);
    (size == PageSize::kHuge ? huge_cost_ : small_cost_) = cost;
  }

 private:
  /// Small pages are never much cheaper than this, and they are slower to use.
  static constexpr Cost kCheap{1000};
  static constexpr int kRetryRatio = 16;

  // The latest of each. One that has not been tried counts as free.
  Cost huge_cost_{0};
  Cost small_cost_{0};
  Cost spent_on_preferred_{0};  // Since the other size was last tried.
};

}  // namespace tailrace
