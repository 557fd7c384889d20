// The finished pages of a column chunk.
#pragma once

#include <vector>

#include "parquet/metadata.h"
#include "parquet/page_body.h"
#include "run/scheduler.h"

namespace tailrace::parquet {

/// A column chunk that is ready to be written.
struct EncodedChunk {
  std::vector<Buffer> parts;  ///< Its bytes, in order.
  ChunkSummary summary;
  std::vector<PageSummary> pages;
  Buffer bloom_filter;  ///< Empty if it has none.
};

/// Compresses the pages of one chunk and keeps them, since its dictionary comes last but is stored first.
///
/// Compressing is most of the work on text, and one such column can outlast all the others. So each page is a task.
class PageStore {
 public:
  /// The leaf and the options must outlive it. `tasks` may refer to it until they are committed or destroyed.
  PageStore(const Leaf& leaf, const Options& options, SubtaskQueue& tasks)
      : options_(options), tasks_(tasks), bounds_(leaf) {}

  struct DataPage {
    Encoding encoding = Encoding::kPlain;
    uint64_t rows = 0;
    uint64_t entries = 0;
    uint64_t values = 0;
  };

  /// These throw kLimit for a page that is too large for its header to describe.
  void add_data_page(const DataPage& page, const Bounds& bounds, PageBody body);
  void add_dictionary_page(uint32_t entries, PageBody body);

  /// Of the pages whose tasks have been committed.
  uint64_t stored_bytes() const { return chunk_.summary.stored_bytes; }

  EncodedChunk finish();

 private:
  struct Page;

  void submit(const PageHeader& header, PageBody body);
  void keep(const Page& page, size_t index);

  const Options& options_;
  SubtaskQueue& tasks_;
  EncodedChunk chunk_;
  Bounds bounds_;
  uint64_t rows_ = 0;
};

}  // namespace tailrace::parquet
