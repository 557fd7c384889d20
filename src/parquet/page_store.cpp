#include "parquet/page_store.h"

#include "base/error.h"
#include "codecs/snappy.h"
#include "codecs/zstd.h"
#include "kernels/crc32.h"

namespace tailrace::parquet {
namespace {

/// The indexes give a page's size with its header, as an i32.
constexpr uint64_t kGreatestPage = INT32_MAX - 64;

void check_page_size(uint64_t size, const char* unit) {
  if (size <= kGreatestPage) return;
  fail(ErrorCode::kLimit, "a row needs a page of {} {}, but a Parquet page holds at most {}", size, unit,
       kGreatestPage);
}

PageBody compressed(PageBody& body, const Options& options) {
  PageBody result;
  if (options.compression == Codec::kZstd) {
    zstd_compress(body.joined(), options.compression_level.value_or(1), result.tail());
  } else {
    snappy_compress(body.joined(), result.tail());
  }
  return result;
}

}  // namespace

/// A page in its stored form.
struct PageStore::Page {
  /// Fills in the header's sizes and CRC.
  Page(const PageHeader& unsized, PageBody body, const Options& options) : header(unsized) {
    header.uncompressed_bytes = body.size();
    if (options.compression != Codec::kNone) body = compressed(body, options);
    header.stored_bytes = body.size();
    check_page_size(body.size(), "bytes");
    const auto add_to_crc = [&](ByteSpan bytes) { header.crc = kernels::crc32(bytes, header.crc); };
    body.for_each_part(add_to_crc, [&](const Buffer& borrowed) { add_to_crc(borrowed.span()); });

    // The copies are exact. Long values go from their batch to the sink.
    const auto keep_copy = [&](ByteSpan bytes) {
      if (!bytes.empty()) parts.push_back(Buffer::copy_of(bytes));
    };
    keep_copy(bytes_of(serialize(header)));
    body.for_each_part(keep_copy, [&](const Buffer& borrowed) { parts.push_back(borrowed); });
  }

  PageHeader header;
  std::vector<Buffer> parts;  ///< The first is the header.
};

void PageStore::add_data_page(const DataPage& page, const Bounds& bounds, PageBody body) {
  check_page_size(page.entries, "values");
  chunk_.pages.push_back({.first_row = rows_,
                          .null_count = page.entries - page.values,
                          .has_values = page.values != 0,
                          .bounds = bounds.stored()});
  chunk_.summary.entries += page.entries;
  chunk_.summary.null_count += page.entries - page.values;
  bounds_.add(bounds);
  rows_ += page.rows;
  submit({PageType::kData, page.encoding, page.entries}, std::move(body));
}

void PageStore::add_dictionary_page(uint32_t entries, PageBody body) {
  submit({PageType::kDictionary, Encoding::kPlain, entries}, std::move(body));
}

EncodedChunk PageStore::finish() {
  tasks_.commit_all();
  chunk_.summary.nan_count = bounds_.nan_count();
  chunk_.summary.bounds = bounds_.stored();
  return std::move(chunk_);
}

void PageStore::submit(const PageHeader& header, PageBody body) {
  const uint64_t bytes = body.size();
  check_page_size(bytes, "bytes");
  tasks_.submit(bytes, [this, header, plain = share_result(std::move(body)), index = chunk_.pages.size() - 1] {
    const auto page = std::make_shared<Page>(header, std::move(*plain), options_);
    return [this, page, index] { keep(*page, index); };
  });
}

/// `index` is a data page's place among the summaries.
void PageStore::keep(const Page& page, size_t index) {
  const uint64_t header_bytes = page.parts.front().size();
  const uint64_t bytes = header_bytes + page.header.stored_bytes;
  const bool is_dictionary = page.header.type == PageType::kDictionary;
  chunk_.parts.insert(is_dictionary ? chunk_.parts.begin() : chunk_.parts.end(), page.parts.begin(), page.parts.end());

  ChunkSummary& summary = chunk_.summary;
  if (is_dictionary) {
    summary.dictionary_bytes = bytes;
    summary.dictionary_entries = page.header.entries;
  } else {
    chunk_.pages[index].stored_bytes = bytes;
  }
  ++summary.page_counts[{page.header.type, page.header.encoding}];
  summary.uncompressed_bytes += header_bytes + page.header.uncompressed_bytes;
  summary.stored_bytes += bytes;
}

}  // namespace tailrace::parquet
