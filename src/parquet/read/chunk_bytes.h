// Getting a chunk's pages and indexes out of the file, in few requests and without holding all of a large chunk.
#pragma once

#include <atomic>
#include <mutex>

#include "base/lazy.h"
#include "parquet/read/footer.h"
#include "parquet/read/page.h"

namespace tailrace::parquet::read {

/// The page at the start of `bytes`, which must hold all of it.
StoredPage parse_stored_page(const Buffer& bytes, Codec codec);

/// The pages of one chunk. Thread-safe.
class ChunkBytes {
 public:
  /// A remote chunk without an offset index is fetched in blocks of this size, since its pages' places are not known.
  static constexpr uint64_t kBlockBytes = 4 * kMiB;

  /// Both must outlive it.
  ChunkBytes(const Footer& footer, const ChunkMetadata& chunk) : footer_(footer), chunk_(chunk) {}

  /// Whether it is read whole, which then costs less than finding and reading single pages.
  bool is_small() const { return chunk_.pages.length <= 64 * kKiB; }

  /// Of the page at `offset`, which has been checked to end within the chunk.
  PageHeader header_at(uint64_t offset) const;

  /// For a page whose header has been read.
  StoredPage page_at(uint64_t offset, const PageHeader& header) const;

  /// The page at the start of `extent`, which holds all of it.
  StoredPage page_in(const Extent& extent) const;

  /// Adds the blocks that have any byte of `part`.
  void add_blocks(const Extent& part, std::vector<Extent>& extents) const;

 private:
  Buffer read(const Extent& extent) const;
  Buffer read_from_blocks(const Extent& extent) const;

  const Footer& footer_;
  const ChunkMetadata& chunk_;
  Lazy<Buffer> whole_;
  mutable std::atomic<uint64_t> header_guess_ = 256;
};

/// Reads offset indexes. Those of a file lie together, so a remote one's are fetched many at a time. Thread-safe.
class OffsetIndexes {
 public:
  /// The footer must outlive it.
  explicit OffsetIndexes(const Footer& footer) : footer_(footer) {}

  /// The chunk's data pages, which ascend within it and within the `rows` of its row group. Empty if it has no index,
  /// or one that does not fit it, as some writers' do not.
  std::vector<PageLocation> of(const ChunkMetadata& chunk, uint64_t rows) const;

 private:
  Buffer read(const Extent& extent) const;

  const Footer& footer_;
  mutable std::mutex mutex_;
  mutable Extent fetched_;
  mutable Buffer fetched_bytes_;
};

}  // namespace tailrace::parquet::read
