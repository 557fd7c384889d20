#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "tailrace/context.h"

namespace tailrace {

/// What a query has done so far.
struct Counters {
  std::atomic<uint64_t> bytes_read = 0;
  std::atomic<uint64_t> read_requests = 0;
  std::atomic<uint64_t> segments_decoded = 0;
  std::atomic<uint64_t> splits = 0;
  std::atomic<uint64_t> splits_pruned = 0;
  std::atomic<uint64_t> rows_scanned = 0;  ///< Input rows that the scan has passed, kept or not.
  std::atomic<uint64_t> allocations = 0;
  std::atomic<uint64_t> bytes_allocated = 0;
  std::atomic<uint64_t> live_bytes = 0;  ///< Delivered batches count until they are released.
  std::atomic<uint64_t> peak_bytes = 0;
};

/// One query's allocator, counters and stop token. Buffers keep it alive.
///
/// Each thread has a current one, which a ResourceScope sets at the library's entry points and around every task.
/// So decoders allocate from the right host and are counted without an allocator in every signature.
class Resources {
 public:
  /// A null allocator means the default pool, and null counters mean new ones.
  explicit Resources(std::shared_ptr<Allocator> allocator = nullptr, std::shared_ptr<Counters> counters = nullptr,
                     std::stop_token stop = {});

  /// Outside any scope, this is one that uses the default pool.
  static const std::shared_ptr<Resources>& current();

  /// Throws kLimit if the allocator refuses.
  void* allocate(uint64_t size);
  void deallocate(void* data, uint64_t size) noexcept;

  Counters& counters() const { return *counters_; }
  const std::stop_token& stop() const { return stop_; }

  /// Throws kCancelled if a stop has been requested.
  void check_cancelled() const;

 private:
  std::shared_ptr<Allocator> allocator_;
  std::shared_ptr<Counters> counters_;
  std::stop_token stop_;
};

/// Makes `resources` the thread's current ones until it is destroyed.
class ResourceScope {
 public:
  explicit ResourceScope(std::shared_ptr<Resources> resources);
  ResourceScope(const ResourceScope&) = delete;
  ResourceScope& operator=(const ResourceScope&) = delete;
  ~ResourceScope();

 private:
  std::shared_ptr<Resources> resources_;
  const std::shared_ptr<Resources>* outer_;
};

inline Counters& current_counters() { return Resources::current()->counters(); }

}  // namespace tailrace
