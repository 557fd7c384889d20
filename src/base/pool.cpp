#include "base/pool.h"

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <ctime>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "base/numbers.h"
#include "base/page_size_chooser.h"

namespace tailrace {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t kPageBytes = 4 * kKiB;
constexpr size_t kHugePageBytes = 2 * kMiB;
constexpr size_t kArenaBytes = 32 * kMiB;

/// The kernel can take an idle arena's pages whenever it needs them, so the limit is long enough for the pauses between
/// a person's queries. Each would otherwise fault its memory in anew.
constexpr auto kIdleLimit = std::chrono::minutes(1);

/// A process's first memory is small pages, since a small query touches only a few, and takes less time than one huge
/// page can cost.
constexpr size_t kFirstSmallBytes = 4 * kMiB;

/// A buffer may be room that is never filled, so no more of it than this is faulted in before it is touched.
constexpr size_t kMostPopulatedBytes = 8 * kMiB;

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

/// Unlike the time of day, this leaves out the turns of other threads, but not the work that a host does for a fault.
PageSizeChooser::Cost thread_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::microseconds(time.tv_nsec / 1000);
}

#ifdef MADV_HUGEPAGE

constexpr bool kHasHugePages = true;

/// Applies to the pages that have yet to be faulted in.
void ask_for(PageSize size, std::byte* start, size_t bytes) {
  madvise(start, bytes, size == PageSize::kHuge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

/// Faults in kHugePageBytes. One call costs a third less than a fault for each small page.
void populate(std::byte* stretch) {
  // MADV_POPULATE_WRITE, which older headers lack. Before Linux 5.14 it fails, and pages come as they are touched.
  constexpr int kPopulateWrite = 23;
  madvise(stretch, kHugePageBytes, kPopulateWrite);
}

#else

constexpr bool kHasHugePages = false;
void ask_for(PageSize, std::byte*, size_t) {}
void populate(std::byte*) {}

#endif

/// A mapping that is handed out in runs of pages, lowest first, which keeps the resident part small and warm.
class Arena {
 public:
  static std::unique_ptr<Arena> map(size_t bytes) {
    auto arena = std::make_unique<Arena>(bytes);
    return arena->map_memory() ? std::move(arena) : nullptr;
  }

  explicit Arena(size_t bytes) : pages_(bytes / kPageBytes), used_(pages_ / 64), longest_run_(pages_) {}
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena() {
    if (mapping_ != MAP_FAILED) munmap(mapping_, mapped_bytes());
  }

  bool holds(const void* data) const { return data >= start_ && data < start_ + pages_ * kPageBytes; }
  bool idle_since(Clock::time_point time) const { return used_pages_ == 0 && emptied_ < time; }

  std::byte* take(size_t pages) {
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

  /// The stretches of kHugePageBytes before `end` that have never been handed out. Each is returned once.
  std::span<std::byte> claim_fresh(const std::byte* end) {
    const size_t begin = claimed_bytes_;
    claimed_bytes_ = std::max<size_t>(begin, round_up(end - start_, kHugePageBytes));
    return {start_ + begin, claimed_bytes_ - begin};
  }

  /// Sets the page size from a fresh stretch to the arena's end. So the system call is rare, which matters because it
  /// waits for other threads' faults, and a thread that touches a stretch before it is populated gets the same size.
  void use_page_size(PageSize size, std::byte* stretch) {
    has_small_pages_ |= size == PageSize::kSmall;
    const size_t offset = stretch - start_;
    if (size == tail_size_ && offset >= tail_offset_) return;
    ask_for(size, stretch, pages_ * kPageBytes - offset);
    tail_size_ = size;
    tail_offset_ = offset;
  }

  /// Lets the kernel join small pages into huge ones in the background, which serves a process that runs for long.
  void let_kernel_join_pages() {
    if (std::exchange(has_small_pages_, false)) ask_for(PageSize::kHuge, start_, claimed_bytes_);
  }

  /// For an empty arena. Small pages take three times as long to fill again once they have been offered, so they are
  /// given up, and a process that comes back for the memory gets huge ones.
  void offer_to_kernel() {
    claimed_bytes_ = pages_ * kPageBytes;  // Or else each new small page would cost all the huge ones again.
    if (has_small_pages_ && map_memory()) return;
    madvise(start_, pages_ * kPageBytes, MADV_FREE);
  }

 private:
  /// Replaces any mapping that it has. MADV_DONTNEED may keep the page tables, and with them the page size.
  bool map_memory() {
    void* mapping = mmap(nullptr, mapped_bytes(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) return false;
    if (mapping_ != MAP_FAILED) munmap(mapping_, mapped_bytes());
    mapping_ = mapping;
    const auto address = reinterpret_cast<uintptr_t>(mapping);
    start_ = static_cast<std::byte*>(mapping) + (round_up(address, kHugePageBytes) - address);
    ask_for(PageSize::kHuge, start_, pages_ * kPageBytes);
    tail_size_ = PageSize::kHuge;
    tail_offset_ = 0;
    has_small_pages_ = false;
    return true;
  }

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
  size_t claimed_bytes_ = 0;
  PageSize tail_size_ = PageSize::kHuge;  // What has been asked for from tail_offset_ on.
  size_t tail_offset_ = 0;
  bool has_small_pages_ = false;
  Clock::time_point emptied_;
  void* mapping_ = MAP_FAILED;
  std::byte* start_ = nullptr;
};

class Pool final : public Allocator {
 public:
  void* allocate(size_t size) override {
    if (size < kLeastPooledBytes) return allocate_small(size);
    const size_t pages = ceil_div(size, kPageBytes);
    std::unique_lock lock(mutex_);
    const auto [arena, data] = take(pages);
    unmap_idle_arenas();
    if (kHasHugePages && data) populate_fresh(*arena, arena->claim_fresh(data + pages * kPageBytes), lock);
    return data;
  }

  void deallocate(void* data, size_t size) noexcept override {
    if (size < kLeastPooledBytes) return free_small(data);
    const std::lock_guard lock(mutex_);
    const auto arena = std::ranges::find_if(arenas_, [&](const auto& candidate) { return candidate->holds(data); });
    if (!(*arena)->give_back(data, ceil_div(size, kPageBytes))) return;
    // The first arena empties after every small query, where a system call each time would show.
    arena == arenas_.begin() ? (*arena)->let_kernel_join_pages() : (*arena)->offer_to_kernel();
  }

  std::mutex& mutex() { return mutex_; }

 private:
  std::pair<Arena*, std::byte*> take(size_t pages) {
    for (const auto& arena : arenas_) {
      if (std::byte* data = arena->take(pages)) return {arena.get(), data};
    }
    auto mapped = Arena::map(std::max<size_t>(kArenaBytes, round_up(pages * kPageBytes, kHugePageBytes)));
    if (!mapped) return {};
    Arena& arena = *arenas_.emplace_back(std::move(mapped));
    return {&arena, arena.take(pages)};
  }

  /// Lets go of the lock during the faults. The caller's block keeps the arena alive, and populating changes no byte
  /// that another thread has written meanwhile.
  void populate_fresh(Arena& arena, std::span<std::byte> fresh, std::unique_lock<std::mutex>& lock) {
    for (size_t at = 0; at < fresh.size(); at += kHugePageBytes) {
      if (std::exchange(fresh_bytes_, fresh_bytes_ + kHugePageBytes) < kFirstSmallBytes) {
        arena.use_page_size(PageSize::kSmall, &fresh[at]);
        continue;
      }
      if (at >= kMostPopulatedBytes) return arena.use_page_size(chooser_.preferred(), &fresh[at]);
      const PageSize size = chooser_.next();
      arena.use_page_size(size, &fresh[at]);
      lock.unlock();
      const auto start = thread_time();
      populate(&fresh[at]);
      const auto cost = thread_time() - start;
      lock.lock();
      chooser_.record(size, cost);
    }
  }

  void unmap_idle_arenas() {
    if (arenas_.size() <= 1) return;
    const auto deadline = Clock::now() - kIdleLimit;
    std::erase_if(arenas_, [&](const auto& arena) { return arena->idle_since(deadline); });
  }

  std::mutex mutex_;
  std::vector<std::unique_ptr<Arena>> arenas_;
  PageSizeChooser chooser_;
  uint64_t fresh_bytes_ = 0;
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
