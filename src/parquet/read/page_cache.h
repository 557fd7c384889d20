#pragma once

#include <list>
#include <map>
#include <mutex>

#include "base/row_range.h"
#include "parquet/read/page.h"

namespace tailrace::parquet::read {

/// The inflated pages of one row group. Thread-safe.
///
/// A split visits a column several times, and a page can serve several splits. So whoever may still read some rows
/// holds a claim on them, and a page is kept for just as long as any of its rows is claimed.
class PageCache {
 public:
  /// Must not outlive the cache.
  class Claim {
   public:
    Claim(PageCache& cache, RowRange rows);
    Claim(const Claim&) = delete;
    Claim& operator=(const Claim&) = delete;
    ~Claim();

   private:
    PageCache& cache_;
    std::list<RowRange>::iterator rows_;
  };

  /// The page at `offset` in the chunk of `leaf`, which has entries of `rows`. Only one thread calls `open()` for it.
  template <class Open>
  DataPagePtr get(uint32_t leaf, uint64_t offset, RowRange rows, const Open& open) {
    return slot_for({leaf, offset}, rows)->get(open);
  }

 private:
  using Key = std::pair<uint32_t, uint64_t>;
  using Slot = std::shared_ptr<const Lazy<DataPagePtr>>;

  struct Entry {
    RowRange rows;
    Slot slot;
  };

  Slot slot_for(Key key, RowRange rows);
  bool is_claimed(RowRange rows) const;

  std::mutex mutex_;
  std::list<RowRange> claims_;
  std::map<Key, Entry> entries_;
};

}  // namespace tailrace::parquet::read
