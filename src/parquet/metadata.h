// Everything in a file that is Thrift: page headers, the page indexes and the footer.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/sinks.h"
#include "parquet/bounds.h"
#include "parquet/schema.h"

namespace tailrace::parquet {

struct PageHeader {
  PageType type = PageType::kData;
  Encoding encoding = Encoding::kPlain;
  uint64_t entries = 0;  ///< Levels of a data page, or entries of a dictionary.
  uint64_t uncompressed_bytes = 0;
  uint64_t stored_bytes = 0;
  uint32_t crc = 0;  ///< Of the stored bytes.
};

std::string serialize(const PageHeader& header);

/// For a filter whose blocks take `bytes`.
std::string serialize_bloom_header(uint64_t bytes);

/// What the indexes say of a data page.
struct PageSummary {
  uint64_t stored_bytes = 0;  ///< With its header.
  uint64_t first_row = 0;
  uint64_t null_count = 0;
  bool has_values = false;
  std::optional<StoredBounds> bounds;
};

/// What the footer says of a column chunk. Sizes include page headers.
struct ChunkSummary {
  uint64_t entries = 0;
  uint64_t uncompressed_bytes = 0;
  uint64_t stored_bytes = 0;
  uint64_t dictionary_bytes = 0;  ///< As stored; 0 if there is no dictionary page.
  uint64_t dictionary_entries = 0;
  uint64_t null_count = 0;
  uint64_t nan_count = 0;
  std::optional<StoredBounds> bounds;
  std::map<std::pair<PageType, Encoding>, uint32_t> page_counts;
};

/// Gathers the metadata while chunks are written, and then ends the file.
class Footer {
 public:
  /// `schema` must outlive it.
  Footer(const Schema& schema, Codec codec) : schema_(schema), codec_(codec) {}

  /// Row groups and chunks are each added in the file's order. Either may run ahead of the other.
  void add_row_group(uint64_t rows) { group_rows_.push_back(rows); }
  void add_chunk(uint64_t offset, ChunkSummary summary, std::span<const PageSummary> pages);

  /// Says where the Bloom filter of a leaf lies, once all the chunks of its row group, and no later ones, have been
  /// added.
  void add_bloom_filter(size_t leaf, uint64_t offset, uint64_t bytes);

  void write(SinkWriter& out) const;

 private:
  /// Bytes of the file or, for an index, within one of the two sections of indexes.
  struct Extent {
    uint64_t offset = 0;
    uint64_t size = 0;
  };

  struct Chunk {
    uint64_t offset;
    ChunkSummary summary;
    Extent column_index;  // Empty if it has none.
    Extent offset_index;
    Extent bloom_filter = {};  // Empty if it has none.
  };

  std::string serialize_metadata(uint64_t indexes_offset) const;
  std::vector<uint64_t> most_distinct_values() const;

  const Schema& schema_;
  Codec codec_;
  std::vector<uint64_t> group_rows_;
  std::vector<Chunk> chunks_;
  std::string column_indexes_;
  std::string offset_indexes_;
};

}  // namespace tailrace::parquet
