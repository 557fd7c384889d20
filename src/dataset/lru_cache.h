#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <unordered_map>

namespace tailrace {

/// Keeps the most recently used values whose weights add up to at most a capacity. Thread-safe. Values are made and
/// destroyed outside its lock, so one that is slow to open or close holds nobody up.
template <class T>
class LruCache {
 public:
  using Value = std::shared_ptr<const T>;

  explicit LruCache(uint64_t capacity) : capacity_(capacity) {}

  /// Null if it is absent.
  Value find(size_t key) {
    const std::lock_guard lock(mutex_);
    const auto found = by_key_.find(key);
    if (found == by_key_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, found->second);
    return found->second->value;
  }

  /// The newest value is kept even if it alone is over the capacity.
  void insert(size_t key, Value value, uint64_t weight) {
    Entries evicted;
    const std::lock_guard lock(mutex_);
    add(key, std::move(value), weight);
    while (weight_ > capacity_ && entries_.size() > 1) {
      weight_ -= entries_.back().weight;
      by_key_.erase(entries_.back().key);
      evicted.splice(evicted.end(), entries_, std::prev(entries_.end()));
    }
  }

  /// Evicts nothing. When all keys are passed through twice in order, the first ones are those worth keeping.
  void insert_if_room(size_t key, Value value, uint64_t weight) {
    const std::lock_guard lock(mutex_);
    if (weight_ + weight <= capacity_) add(key, std::move(value), weight);
  }

 private:
  struct Entry {
    size_t key;
    Value value;
    uint64_t weight;
  };
  using Entries = std::list<Entry>;

  /// Leaves `value` alone if another thread was first.
  void add(size_t key, Value&& value, uint64_t weight) {
    if (by_key_.contains(key)) return;
    Entries added;
    added.push_back({key, std::move(value), weight});
    by_key_.emplace(key, added.begin());
    entries_.splice(entries_.begin(), added);
    weight_ += weight;
  }

  const uint64_t capacity_;
  std::mutex mutex_;
  Entries entries_;  // The most recently used first.
  std::unordered_map<size_t, typename Entries::iterator> by_key_;
  uint64_t weight_ = 0;
};

}  // namespace tailrace
