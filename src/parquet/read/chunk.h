// One leaf in one row group: which page has which rows, and the dictionary that they share.
#pragma once

#include "array/operators.h"
#include "parquet/read/chunk_bytes.h"
#include "parquet/read/file.h"
#include "parquet/read/page_cache.h"

namespace tailrace::parquet::read {

/// What one page has of some rows.
struct Piece {
  DataPagePtr page;
  /// Among the chunk's data pages.
  uint32_t page_number = 0;
  /// Within the page, at the depth that is being put together.
  Selection slots;
  /// Whether it also has the page's first entries, which finish the last row of the piece before it.
  bool finishes_row = false;
};

/// Thread-safe. Rows count from the start of the row group.
///
/// An offset index says where every page is. Without one, the pages are found in order and only as far as needed: by
/// their headers, or for a leaf in a list, by inflating them and counting the rows in their levels.
class Chunk {
 public:
  /// Reads nothing. The references must outlive it.
  Chunk(const File& file, size_t group, uint32_t leaf, const OffsetIndexes& indexes, PageCache& cache);

  /// Opens the pages that have any of the rows, and no others.
  std::vector<Piece> pieces(const Selection& rows) const;

  /// Throws kCorrupt if there is none.
  const std::shared_ptr<const DictionaryValues>& dictionary() const;

  /// Adds the bytes that pieces() and dictionary() would read.
  void add_extents(const Selection& rows, std::vector<Extent>& extents) const;

  /// Such as "row group 2, page 7", for errors.
  std::string place(uint32_t first_page, uint32_t last_page) const;

 private:
  struct PagePlace {
    uint32_t number = 0;
    Extent extent;
    RowRange rows;  // Those that start in it.
    bool continues_row = false;
    std::optional<PageHeader> header;  // If it was found by that.

    RowRange touched_rows() const { return {rows.begin - continues_row, rows.end}; }
  };

  /// How far the pages have been found.
  struct Progress {
    uint64_t offset = 0;
    uint64_t rows = 0;
    uint64_t entries = 0;
    uint32_t pages = 0;
  };

  bool is_indexed() const;
  template <class Find>
  std::optional<PagePlace> find_place(const Find& find) const;
  PagePlace place_of_row(uint64_t row) const;
  std::optional<PagePlace> place_after(const PagePlace& page) const;
  bool find_next_page() const;
  void count_rows(PagePlace& page, const Progress& before) const;
  DataPagePtr cached(const PagePlace& page) const;
  DataPagePtr open(const PagePlace& page) const;
  StoredPage checked(StoredPage page) const;
  void add_guessed_extents(RowRange rows, std::vector<Extent>& extents) const;

  const File& file_;
  size_t group_;
  uint32_t leaf_number_;
  const Leaf& leaf_;
  uint64_t rows_;
  const OffsetIndexes& indexes_;
  PageCache& cache_;
  ChunkMetadata metadata_;
  ChunkBytes bytes_;
  Lazy<bool> is_indexed_;
  Lazy<std::shared_ptr<const DictionaryValues>> dictionary_;

  mutable std::mutex finding_mutex_;  // Held while the file is read to find a page.
  mutable std::mutex mutex_;          // Guards the two below, and is never held for long.
  mutable std::vector<PagePlace> pages_;
  mutable Progress progress_;
};

/// What the splits of one row group share. Thread-safe.
class RowGroup {
 public:
  RowGroup(std::shared_ptr<const File> file, size_t number, std::shared_ptr<const OffsetIndexes> indexes)
      : file_(std::move(file)), number_(number), indexes_(std::move(indexes)) {}

  size_t number() const { return number_; }
  const Chunk& chunk(uint32_t leaf);
  PageCache& cache() { return cache_; }

 private:
  std::shared_ptr<const File> file_;
  size_t number_;
  std::shared_ptr<const OffsetIndexes> indexes_;
  PageCache cache_;
  std::mutex mutex_;
  std::map<uint32_t, Chunk> chunks_;
};

/// Rows of a row group, counted from its start, whose pages are kept once they have been inflated.
class ClaimedRows {
 public:
  ClaimedRows(std::shared_ptr<RowGroup> group, RowRange rows)
      : group_(std::move(group)), rows_(rows), claim_(group_->cache(), rows) {}

  RowGroup& group() const { return *group_; }
  RowRange rows() const { return rows_; }

 private:
  std::shared_ptr<RowGroup> group_;
  RowRange rows_;
  PageCache::Claim claim_;
};

}  // namespace tailrace::parquet::read
