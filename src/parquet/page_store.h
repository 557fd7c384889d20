// The finished pages of a column chunk.
#pragma once

#include <vector>

#include "parquet/metadata.h"
#include "parquet/page_body.h"

namespace tailrace::parquet {

/// A column chunk that is ready to be written.
struct EncodedChunk {
  std::vector<Buffer> parts;  ///< Its bytes, in order.
  ChunkSummary summary;
  std::vector<PageSummary> pages;
};

/// Compresses the pages of one chunk and keeps them, since its dictionary comes last but is stored first.
class PageStore {
 public:
  /// Both must outlive it.
  PageStore(const Leaf& leaf, const Options& options) : options_(options), bounds_(leaf) {}

  struct DataPage {
    Encoding encoding = Encoding::kPlain;
    uint64_t rows = 0;
    uint64_t entries = 0;
    uint64_t values = 0;
  };

  /// These throw kLimit for a page that is too large for its header to describe.
  void add_data_page(const DataPage& page, const Bounds& bounds, PageBody& body);
  void add_dictionary_page(uint32_t entries, PageBody& body);

  uint64_t stored_bytes() const { return chunk_.summary.stored_bytes; }

  EncodedChunk finish();

 private:
  /// Fills in the header's sizes, appends the page to `parts`, and returns its size.
  uint64_t store_page(PageHeader header, PageBody& body, std::vector<Buffer>& parts);
  void compress(PageBody& body) const;

  const Options& options_;
  EncodedChunk chunk_;
  Bounds bounds_;
  uint64_t rows_ = 0;
};

}  // namespace tailrace::parquet
