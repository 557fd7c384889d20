#include "run/fetcher.h"

#include <algorithm>
#include <atomic>

#include "base/numbers.h"
#include "base/pending_read.h"

namespace tailrace {
namespace {

/// Enough to keep a store with 100 ms of latency sending over a gigabyte each second.
constexpr uint64_t kUsualReadAheadBytes = 128 * kMiB;

/// Joins sorted extents that are near enough for one request to be cheaper than two.
std::vector<Extent> merge_neighbours(std::span<const Extent> extents, const Source::Coalescing& cost) {
  std::vector<Extent> merged;
  for (const Extent& extent : extents) {
    const bool overlaps = !merged.empty() && extent.end() <= merged.back().end();
    const bool is_near = !merged.empty() && extent.offset <= saturating_add(merged.back().end(), cost.max_gap) &&
                         extent.end() - merged.back().offset <= cost.max_bytes;
    if (overlaps) continue;
    if (is_near) {
      merged.back().length = extent.end() - merged.back().offset;
    } else {
      merged.push_back(extent);
    }
  }
  return merged;
}

}  // namespace

struct Fetcher::Load {
  std::shared_ptr<MemoryBudget> budget;
  std::atomic<uint64_t> leased_bytes = 0;
  std::atomic<uint64_t> open_requests = 0;
  std::atomic<uint64_t> most_open_requests = UINT64_MAX;  // As the latest Source states it.
};

/// What a Lease points to.
class Fetcher::Holder final : public Fetched {
 public:
  explicit Holder(std::shared_ptr<Load> load) : load_(std::move(load)) {}
  Holder(const Holder&) = delete;
  Holder& operator=(const Holder&) = delete;

  ~Holder() override {
    load_->leased_bytes -= bytes_;
    load_->budget->remove(bytes_);
  }

  bool has_arrived() const override { return std::ranges::all_of(reads_, &PendingRead::is_done); }

  /// Keeps a read that another lease has counted.
  void share(std::shared_ptr<PendingRead> read) {
    if (reads_.empty() || reads_.back() != read) reads_.push_back(std::move(read));
  }

  void own(const std::shared_ptr<PendingRead>& read) {
    reads_.push_back(read);
    bytes_ += read->extent().length;
    load_->leased_bytes += read->extent().length;
    load_->budget->add(read->extent().length);
  }

 private:
  std::shared_ptr<Load> load_;
  std::vector<std::shared_ptr<PendingRead>> reads_;
  uint64_t bytes_ = 0;
};

Fetcher::Fetcher(std::shared_ptr<MemoryBudget> budget) : load_(std::make_shared<Load>()) {
  load_->budget = std::move(budget);
}

Lease Fetcher::fetch(const FileBytes& file, std::vector<Extent> extents) {
  if (!file.is_remote() || extents.empty()) return nullptr;
  const auto holder = std::make_shared<Holder>(load_);
  std::ranges::sort(extents, {}, &Extent::offset);
  std::vector<Extent> missing;
  for (const Extent& extent : extents) {
    if (extent.length == 0 || extent.offset > file.size() || extent.length > file.size() - extent.offset) continue;
    if (std::shared_ptr<PendingRead> earlier = file.pending_reads().find(extent)) {
      holder->share(std::move(earlier));
    } else {
      missing.push_back(extent);
    }
  }

  const Source::Coalescing& cost = file.coalescing();
  const auto reads = file.pending_reads().add(merge_neighbours(missing, cost));
  for (const auto& read : reads) holder->own(read);
  if (cost.max_open_requests == 0) return holder;

  load_->most_open_requests = cost.max_open_requests;
  for (const auto& read : reads) {
    const uint64_t requests = read->request_count();
    load_->open_requests += requests;
    read->start([load = load_, requests] { load->open_requests -= requests; });
  }
  return holder;
}

bool Fetcher::has_room() const {
  const uint64_t leased = load_->leased_bytes;
  if (leased == 0) return true;
  return leased < load_->budget->share(Share::kReadAhead, kUsualReadAheadBytes) && load_->budget->has_room(0) &&
         load_->open_requests < load_->most_open_requests;
}

}  // namespace tailrace
