#include "scan/lookup_cache.h"

#include "base/numbers.h"

namespace tailrace {
namespace {

/// An entry with its Resources, and its nodes in the list and the map.
constexpr uint64_t kEntryBytes = kKiB;

/// Weights are rounded up to this, so that most visits change none and take no lock.
constexpr uint64_t kWeightStep = 2 * kKiB;

void move_count(std::atomic<uint64_t>& from, std::atomic<uint64_t>& to) {
  if (from != 0) to += from.exchange(0);
}

}  // namespace

uint64_t LookupCache::next_file_id() {
  static std::atomic<uint64_t> next = 0;
  return next++;
}

std::shared_ptr<const LookupCache::Entry> LookupCache::find(const Key& key) {
  if (generation_ != fork_generation()) {
    // The parent's threads may have left the parts that they held locked or half made. All the others are sound.
    entries_.evict_shared();
    generation_ = fork_generation();
  }
  return entries_.find(key);
}

bool LookupCache::has(const Key& key) {
  const std::shared_ptr<const Entry> entry = find(key);
  return entry && entry->value.peek() != nullptr;
}

LookupCache::Slot::Slot(std::shared_ptr<LookupCache> cache, const Key& key)
    : cache_(std::move(cache)), key_(key), entry_(cache_->find(key)) {
  if (!entry_) entry_ = cache_->entries_.insert(key, std::make_shared<Entry>(), 0);
}

LookupCache::Visit::Visit(const Slot& slot)
    : slot_(slot), query_(Resources::current()), scope_(slot.entry_->resources) {}

LookupCache::Visit::~Visit() {
  const Entry& entry = *slot_.entry_;
  Counters& own = entry.resources->counters();
  Counters& query = query_->counters();
  move_count(own.bytes_read, query.bytes_read);
  move_count(own.read_requests, query.read_requests);
  move_count(own.segments_decoded, query.segments_decoded);

  const uint64_t weight = round_up(kEntryBytes + entry.heap_bytes + own.live_bytes, kWeightStep);
  if (entry.weight == weight) return;
  // Of two visits that end at once, the one that weighed first may come to the cache last. It then weighs again.
  entry.weight = weight;
  for (uint64_t told = 0; told != entry.weight;) {
    told = entry.weight;
    slot_.cache_->entries_.reweigh(slot_.key_, entry, told);
  }
}

}  // namespace tailrace
