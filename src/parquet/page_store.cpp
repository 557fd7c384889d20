#include "parquet/page_store.h"

#include "base/error.h"
#include "codecs/snappy.h"
#include "codecs/zstd.h"

namespace tailrace::parquet {
namespace {

/// The indexes give a page's size with its header, as an i32.
constexpr uint64_t kGreatestPage = INT32_MAX - 64;

void check_page_size(uint64_t size, const char* unit) {
  if (size <= kGreatestPage) return;
  fail(ErrorCode::kLimit, "a row needs a page of {} {}, but a Parquet page holds at most {}", size, unit,
       kGreatestPage);
}

}  // namespace

void PageStore::add_data_page(const DataPage& page, const Bounds& bounds, PageBody& body) {
  check_page_size(page.entries, "values");
  const uint64_t bytes = store_page({PageType::kData, page.encoding, page.entries}, body, chunk_.parts);
  chunk_.pages.push_back({.stored_bytes = bytes,
                          .first_row = rows_,
                          .null_count = page.entries - page.values,
                          .has_values = page.values != 0,
                          .bounds = bounds.stored()});
  chunk_.summary.entries += page.entries;
  chunk_.summary.null_count += page.entries - page.values;
  bounds_.add(bounds);
  rows_ += page.rows;
}

void PageStore::add_dictionary_page(uint32_t entries, PageBody& body) {
  std::vector<Buffer> parts;
  chunk_.summary.dictionary_bytes = store_page({PageType::kDictionary, Encoding::kPlain, entries}, body, parts);
  chunk_.parts.insert(chunk_.parts.begin(), parts.begin(), parts.end());
}

EncodedChunk PageStore::finish() {
  chunk_.summary.nan_count = bounds_.nan_count();
  chunk_.summary.bounds = bounds_.stored();
  return std::move(chunk_);
}

uint64_t PageStore::store_page(PageHeader header, PageBody& body, std::vector<Buffer>& parts) {
  header.uncompressed_bytes = body.size();
  check_page_size(body.size(), "bytes");
  if (options_.compression != Codec::kNone) compress(body);
  header.stored_bytes = body.size();
  check_page_size(body.size(), "bytes");

  // The copies are exact, and made in cache. Long values go from their batch to the sink.
  const std::string header_bytes = serialize(header);
  const auto keep_copy = [&](ByteSpan bytes) {
    if (!bytes.empty()) parts.push_back(Buffer::copy_of(bytes));
  };
  keep_copy(bytes_of(header_bytes));
  body.for_each_part(keep_copy, [&](const Buffer& borrowed) { parts.push_back(borrowed); });

  ChunkSummary& summary = chunk_.summary;
  ++summary.page_counts[{header.type, header.encoding}];
  summary.uncompressed_bytes += header_bytes.size() + header.uncompressed_bytes;
  summary.stored_bytes += header_bytes.size() + header.stored_bytes;
  return header_bytes.size() + header.stored_bytes;
}

void PageStore::compress(PageBody& body) const {
  PageBody compressed;
  if (options_.compression == Codec::kZstd) {
    zstd_compress(body.joined(), options_.compression_level.value_or(1), compressed.tail());
  } else {
    snappy_compress(body.joined(), compressed.tail());
  }
  body = std::move(compressed);
}

}  // namespace tailrace::parquet
