// The structs of parquet.thrift, as far as reading needs them. Their strings borrow the bytes that they were parsed
// from. Parsing checks that what is required is there and that no size is negative, and throws kCorrupt otherwise.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/extent.h"
#include "parquet/format.h"
#include "parquet/read/thrift_reader.h"
#include "types/type.h"

namespace tailrace::parquet::read {

/// What values mean: a LogicalType, or else the same facts from the older ConvertedType.
struct Annotation {
  Logical logical = Logical::kNone;  ///< May be an id that has no name here.
  bool is_interval = false;          ///< Only a ConvertedType can say so.
  int64_t precision = 0;
  int64_t scale = 0;
  int64_t bits = 0;
  bool is_signed = true;
  bool is_utc = false;
  std::optional<TimeUnit> unit;
  std::string_view crs;
  int64_t edges = 0;
};

struct SchemaElement {
  std::string_view name;
  std::optional<Physical> physical;  ///< A group has none.
  uint32_t fixed_width = 0;
  Repetition repetition = Repetition::kRequired;
  uint32_t children = 0;
  std::optional<int64_t> field_id;
  Annotation annotation;
};

SchemaElement parse_schema_element(ThriftReader& in);

struct StoredStatistics {
  std::optional<std::string_view> min;
  std::optional<std::string_view> max;
  /// From before files named their orders. These compare all integers and bytes as signed.
  std::optional<std::string_view> signed_min;
  std::optional<std::string_view> signed_max;
  std::optional<bool> min_is_exact;
  std::optional<bool> max_is_exact;
  std::optional<int64_t> null_count;
  std::optional<int64_t> nan_count;
};

/// A ColumnChunk with its ColumnMetaData. An extent that the file does not have is empty.
struct ChunkMetadata {
  Codec codec = Codec::kNone;
  uint32_t encodings = 0;  ///< A bit for each that is used, for values or for levels.
  /// A bit for each encoding of the values of data pages, if the writer has told those apart.
  std::optional<uint32_t> data_encodings;
  uint64_t entries = 0;  ///< Values, nulls and empty lists.
  uint64_t inflated_bytes = 0;
  Extent pages;
  uint64_t first_data_page = 0;
  Extent offset_index;
  Extent column_index;
  std::optional<uint64_t> bloom_filter;
  uint64_t bloom_filter_bytes = 0;  ///< 0 if the writer has not said.
  StoredStatistics statistics;
};

/// Throws kUnsupported for a chunk that is encrypted or lies in another file.
ChunkMetadata parse_chunk_metadata(ByteSpan bytes);

constexpr uint32_t bit_of(Encoding encoding) { return uint32_t{1} << static_cast<unsigned>(encoding); }

struct PageHeader {
  uint32_t header_bytes = 0;
  PageType type = PageType::kData;
  uint32_t inflated_bytes = 0;
  uint32_t stored_bytes = 0;
  std::optional<uint32_t> crc;
  uint32_t entries = 0;
  Encoding encoding = Encoding::kPlain;

  // Of version 1.
  Encoding repetition_encoding = Encoding::kRle;
  Encoding definition_encoding = Encoding::kRle;

  // Of version 2, whose levels are never compressed.
  uint32_t repetition_bytes = 0;
  uint32_t definition_bytes = 0;
  bool is_compressed = true;

  bool has_data() const { return type == PageType::kData || type == PageType::kDataV2; }
  uint64_t total_bytes() const { return uint64_t{header_bytes} + stored_bytes; }
};

/// Nothing if the header goes on past `bytes`.
std::optional<PageHeader> parse_page_header(ByteSpan bytes);

struct PageLocation {
  uint64_t offset = 0;
  uint64_t first_row = 0;
};

std::vector<PageLocation> parse_offset_index(ByteSpan bytes);

struct PageStatistics {
  bool has_values = true;
  StoredStatistics statistics;
};

/// Throws kCorrupt unless it describes `pages` pages.
std::vector<PageStatistics> parse_column_index(ByteSpan bytes, size_t pages);

}  // namespace tailrace::parquet::read
