#include "parquet/read/page_cache.h"

namespace tailrace::parquet::read {

PageCache::Claim::Claim(PageCache& cache, RowRange rows) : cache_(cache) {
  const std::lock_guard lock(cache_.mutex_);
  rows_ = cache_.claims_.insert(cache_.claims_.end(), rows);
}

PageCache::Claim::~Claim() {
  const std::lock_guard lock(cache_.mutex_);
  const RowRange released = *rows_;
  cache_.claims_.erase(rows_);
  std::erase_if(cache_.entries_, [&](const auto& entry) {
    const RowRange rows = entry.second.rows;
    return !intersect(rows, released).empty() && !cache_.is_claimed(rows);
  });
}

PageCache::Slot PageCache::slot_for(Key key, RowRange rows) {
  const std::lock_guard lock(mutex_);
  if (const auto found = entries_.find(key); found != entries_.end()) return found->second.slot;
  Slot slot = std::make_shared<Lazy<DataPagePtr>>();
  if (is_claimed(rows)) entries_.emplace(key, Entry{rows, slot});
  return slot;
}

bool PageCache::is_claimed(RowRange rows) const {
  return std::ranges::any_of(claims_, [&](RowRange claimed) { return !intersect(rows, claimed).empty(); });
}

}  // namespace tailrace::parquet::read
