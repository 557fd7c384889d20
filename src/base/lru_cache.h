#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <unordered_map>

#include "base/guarded.h"

namespace tailrace {

/// Keeps the most recently used values whose weights add up to at most a capacity. Thread-safe, also across a fork.
/// Values are made and destroyed outside its lock, so one that is slow to open or close holds nobody up.
template <class T, class Key = size_t, class Hash = std::hash<Key>>
class LruCache {
 public:
  using Value = std::shared_ptr<const T>;

  explicit LruCache(uint64_t capacity) : capacity_(capacity) {}

  /// Null if it is absent.
  Value find(const Key& key) {
    const auto contents = contents_.lock();
    const auto found = contents->by_key.find(key);
    if (found == contents->by_key.end()) return nullptr;
    contents->entries.splice(contents->entries.begin(), contents->entries, found->second);
    return found->second->value;
  }

  /// Returns what is now kept under `key`, which is another thread's value if that was first. The newest value is kept
  /// even if it alone is over the capacity.
  Value insert(const Key& key, const Value& value, uint64_t weight) {
    Entries evicted;
    const auto contents = contents_.lock();
    Value kept = contents->add(key, value, weight);
    while (contents->weight > capacity_ && contents->entries.size() > 1) contents->evict_oldest(evicted);
    return kept;
  }

  /// Evicts nothing. When all keys are passed through twice in order, the first ones are those worth keeping.
  void insert_if_room(const Key& key, const Value& value, uint64_t weight) {
    const auto contents = contents_.lock();
    if (contents->weight + weight <= capacity_) contents->add(key, value, weight);
  }

  /// For a value that has grown or shrunk, if it is still kept. One that alone is over the capacity is evicted.
  void reweigh(const Key& key, const T& value, uint64_t weight) noexcept {
    Entries evicted;
    const auto contents = contents_.lock();
    const auto found = contents->by_key.find(key);
    if (found == contents->by_key.end() || found->second->value.get() != &value) return;
    contents->weight += weight - found->second->weight;
    found->second->weight = weight;
    if (weight > capacity_) contents->evict(found->second, evicted);
    while (contents->weight > capacity_) contents->evict_oldest(evicted);
  }

  /// Evicts the values that anything else holds too.
  void evict_shared() {
    Entries evicted;
    const auto contents = contents_.lock();
    for (auto next = contents->entries.begin(); next != contents->entries.end();) {
      const auto entry = next++;
      if (entry->value.use_count() > 1) contents->evict(entry, evicted);
    }
  }

  uint64_t weight() { return contents_.lock()->weight; }

 private:
  struct Entry {
    Key key;
    Value value;
    uint64_t weight;
  };
  using Entries = std::list<Entry>;

  struct Contents {
    Entries entries;  // The most recently used first.
    std::unordered_map<Key, typename Entries::iterator, Hash> by_key;
    uint64_t weight = 0;

    Value add(const Key& key, const Value& value, uint64_t its_weight) {
      if (const auto found = by_key.find(key); found != by_key.end()) return found->second->value;
      Entries added;
      added.push_back({key, value, its_weight});
      by_key.emplace(key, added.begin());
      entries.splice(entries.begin(), added);
      weight += its_weight;
      return value;
    }

    void evict(typename Entries::iterator entry, Entries& evicted) {
      weight -= entry->weight;
      by_key.erase(entry->key);
      evicted.splice(evicted.end(), entries, entry);
    }

    void evict_oldest(Entries& evicted) { evict(std::prev(entries.end()), evicted); }
  };

  const uint64_t capacity_;
  Guarded<Contents> contents_;
};

}  // namespace tailrace
