#include "base/pool.h"

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <mutex>
#include <vector>

#include "base/numbers.h"

namespace tailrace {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t kPageBytes = 4 * kKiB;
constexpr size_t kHugePageBytes = 2 * kMiB;
constexpr size_t kArenaBytes = 32 * kMiB;
constexpr auto kIdleLimit = std::chrono::seconds(10);

#ifdef TAILRACE_SANITIZED

// Sanitizers see only what malloc gives, and only its exact bounds.
constexpr size_t kLeastPooledBytes = SIZE_MAX;
void* allocate_small(size_t size) {
  void* data = nullptr;
  return posix_memalign(&data, 64, size) == 0 ? data : nullptr;
}
void free_small(void* data) { std::free(data); }

#else

constexpr size_t kLeastPooledBytes = 8 * kKiB;  // Below this, malloc recycles memory well.

/// Aligned by hand, because aligned_alloc passes by malloc's per-thread cache. The byte before the data says how far.
void* allocate_small(size_t size) {
  auto* block = static_cast<uint8_t*>(std::malloc(size + 64));
  if (!block) return nullptr;
  const uint8_t shift = 64 - reinterpret_cast<uintptr_t>(block) % 64;
  block[shift - 1] = shift;
  return block + shift;
}

void free_small(void* data) { std::free(static_cast<uint8_t*>(data) - static_cast<uint8_t*>(data)[-1]); }

#endif

/// A mapping that is handed out in runs of pages, lowest first, which keeps the resident part small and warm.
class Arena {
 public:
  static std::unique_ptr<Arena> map(size_t bytes) {
    auto arena = std::make_unique<Arena>(bytes);
    arena->mapping_ = mmap(nullptr, arena->mapped_bytes(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (arena->mapping_ == MAP_FAILED) return nullptr;
    const auto address = reinterpret_cast<uintptr_t>(arena->mapping_);
    arena->start_ = static_cast<std::byte*>(arena->mapping_) + (round_up(address, kHugePageBytes) - address);
    madvise(arena->start_, bytes, MADV_HUGEPAGE);
    return arena;
  }

  explicit Arena(size_t bytes) : pages_(bytes / kPageBytes), used_(pages_ / 64), longest_run_(pages_) {}
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena() {
    if (mapping_ != MAP_FAILED) munmap(mapping_, mapped_bytes());
  }

  bool holds(const void* data) const { return data >= start_ && data < start_ + pages_ * kPageBytes; }
  bool idle_since(Clock::time_point time) const { return used_pages_ == 0 && emptied_ < time; }

  void* take(size_t pages) {
    if (pages > longest_run_) return nullptr;
    size_t longest = 0;
    for (size_t begin = find(0, false); begin < pages_;) {
      const size_t end = find(begin, true);
      if (end - begin >= pages) {
        flip(begin, pages);
        used_pages_ += pages;
        return start_ + begin * kPageBytes;
      }
      longest = std::max(longest, end - begin);
      begin = find(end, false);
    }
    longest_run_ = longest;
    return nullptr;
  }

  /// Returns whether the arena is now empty.
  bool give_back(void* data, size_t pages) {
    flip((static_cast<std::byte*>(data) - start_) / kPageBytes, pages);
    used_pages_ -= pages;
    longest_run_ = pages_;
    if (used_pages_ == 0) emptied_ = Clock::now();
    return used_pages_ == 0;
  }

  void offer_to_kernel() { madvise(start_, pages_ * kPageBytes, MADV_FREE); }

 private:
  size_t mapped_bytes() const { return pages_ * kPageBytes + kHugePageBytes; }

  /// The first page at or after `page` that is in use, or that is free; the page count if there is none.
  size_t find(size_t page, bool used) const {
    for (; page < pages_; page = (page / 64 + 1) * 64) {
      const uint64_t word = (used ? used_[page / 64] : ~used_[page / 64]) >> (page % 64);
      if (word != 0) return page + std::countr_zero(word);
    }
    return pages_;
  }

  void flip(size_t page, size_t count) {
    while (count > 0) {
      const size_t in_word = std::min(count, 64 - page % 64);
      used_[page / 64] ^= low_bits(in_word) << (page % 64);
      page += in_word;
      count -= in_word;
    }
  }

  size_t pages_;
  std::vector<uint64_t> used_;  // A bit for each page.
  size_t longest_run_;          // No free run is longer, so a full arena is passed over without a search.
  size_t used_pages_ = 0;
  Clock::time_point emptied_;
  void* mapping_ = MAP_FAILED;
  std::byte* start_ = nullptr;
};

class Pool final : public Allocator {
 public:
  void* allocate(size_t size) override {
    if (size < kLeastPooledBytes) return allocate_small(size);
    const size_t pages = ceil_div(size, kPageBytes);
    const std::lock_guard lock(mutex_);
    void* data = take(pages);
    unmap_idle_arenas();
    return data;
  }

  void deallocate(void* data, size_t size) noexcept override {
    if (size < kLeastPooledBytes) return free_small(data);
    const std::lock_guard lock(mutex_);
    const auto arena = std::ranges::find_if(arenas_, [&](const auto& candidate) { return candidate->holds(data); });
    // The first arena empties after every small query, where the system call would show.
    if ((*arena)->give_back(data, ceil_div(size, kPageBytes)) && arena != arenas_.begin()) (*arena)->offer_to_kernel();
  }

  std::mutex& mutex() { return mutex_; }

 private:
  void* take(size_t pages) {
    for (const auto& arena : arenas_) {
      if (void* data = arena->take(pages)) return data;
    }
    auto arena = Arena::map(std::max(kArenaBytes, round_up(pages * kPageBytes, kHugePageBytes)));
    return arena ? arenas_.emplace_back(std::move(arena))->take(pages) : nullptr;
  }

  void unmap_idle_arenas() {
    if (arenas_.size() <= 1) return;
    const auto deadline = Clock::now() - kIdleLimit;
    std::erase_if(arenas_, [&](const auto& arena) { return arena->idle_since(deadline); });
  }

  std::mutex mutex_;
  std::vector<std::unique_ptr<Arena>> arenas_;
};

Pool& the_pool() {
  // Never destroyed: a host may release batches while the process exits.
  static Pool* const pool = [] {
    const auto unlock = [] { the_pool().mutex().unlock(); };
    pthread_atfork([] { the_pool().mutex().lock(); }, unlock, unlock);
    return new Pool;
  }();
  return *pool;
}

}  // namespace

const std::shared_ptr<Allocator>& default_allocator() {
  static const auto* const unowned = new std::shared_ptr<Allocator>(std::shared_ptr<void>(), &the_pool());
  return *unowned;
}

}  // namespace tailrace
