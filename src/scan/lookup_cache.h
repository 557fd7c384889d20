// What an open table keeps between requests for a few rows. docs/lookups.md says which requests those are.
#pragma once

#include <atomic>
#include <memory>

#include "base/lazy.h"
#include "base/lru_cache.h"
#include "base/resources.h"

namespace tailrace {

/// Keeps the parts of a table's files that were last used, within a bound in bytes. Thread-safe, also across a fork.
///
/// A part goes on growing after it is made, as pages are loaded and symbol tables are built. So each has Resources of
/// its own, which are current while it is worked on. They show what it weighs, and keep a query's allocator out of it.
class LookupCache {
 public:
  struct Key {
    uint64_t file;  ///< From next_file_id().
    uint64_t part;

    friend bool operator==(const Key&, const Key&) = default;
  };

  class Slot;
  class Visit;

  explicit LookupCache(uint64_t capacity) : entries_(capacity) {}

  /// Stands for one opening of a file. So a file that is opened again never meets the parts of an earlier version.
  static uint64_t next_file_id();

  /// Notes a request that could use the cache, and returns whether there has been one before.
  bool note_lookup() { return has_had_lookup_.exchange(true); }

  /// Whether the part has been made, and is still kept.
  bool has(const Key& key);

  /// The weight of all that is kept.
  uint64_t bytes() { return entries_.weight(); }

 private:
  struct Entry {
    std::shared_ptr<Resources> resources = std::make_shared<Resources>();
    Lazy<std::shared_ptr<const void>> value;
    mutable std::atomic<uint64_t> heap_bytes = 0;  ///< What the value takes outside `resources`.
    mutable std::atomic<uint64_t> weight = 0;      ///< As `entries_` last had it.
  };

  struct KeyHash {
    size_t operator()(const Key& key) const { return key.file * 0x9e3779b97f4a7c15 + key.part; }
  };

  std::shared_ptr<const Entry> find(const Key& key);

  LruCache<Entry, Key, KeyHash> entries_;
  std::atomic<bool> has_had_lookup_ = false;
  std::atomic<uint32_t> generation_ = fork_generation();
};

/// A hold on the place of one part. It stays usable after the cache has let go of it.
class LookupCache::Slot {
 public:
  Slot(std::shared_ptr<LookupCache> cache, const Key& key);

 private:
  friend class Visit;

  std::shared_ptr<LookupCache> cache_;
  Key key_;
  std::shared_ptr<const Entry> entry_;
};

/// Work on a part, under the part's own Resources. At its end, what was read is counted for the query, and the part is
/// weighed again, which may evict others.
class LookupCache::Visit {
 public:
  /// `slot` must outlive it.
  explicit Visit(const Slot& slot);
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;
  ~Visit();

  /// The part. The first visit gets it from `make()`, and the same key must always be asked for the same type.
  template <class T, class Make>
  const T& part(const Make& make) const {
    const auto make_shared = [&] { return std::make_shared<const T>(make()); };
    return *static_cast<const T*>(slot_.entry_->value.get(make_shared).get());
  }

  /// Counts memory that the part holds, but that is in no Buffer.
  void add_heap_bytes(uint64_t bytes) const { slot_.entry_->heap_bytes += bytes; }

  /// For what is handed on to the query, and for waits that its stop must be able to end.
  const std::shared_ptr<Resources>& query_resources() const { return query_; }

 private:
  const Slot& slot_;
  const std::shared_ptr<Resources>& query_;
  ResourceScope scope_;
};

}  // namespace tailrace
