// The valid rows of numbers in Pco's wrapped format: chunks that each have metadata, and pages that decode alone.
//   Buffers: the metadata of every chunk, then every page. Children: [validity].
#include <mutex>

#include "base/lazy.h"
#include "codecs/pco_decoder.h"
#include "encodings/blocks.h"
#include "encodings/serialize.h"
#include "encodings/valid_rows.h"

namespace tailrace {
namespace {

enum PcoField : uint64_t { kPcoHeader = 1, kPcoChunks = 2 };
enum PcoChunkField : uint64_t { kPcoChunkPages = 1 };
enum PcoPageField : uint64_t { kPcoPageValueCount = 1 };

constexpr const char* kPcoId = "vortex.pco";

/// The valid rows only. A chunk's metadata and a page are read when a value of theirs is first asked for.
class PcoArray final : public Array {
 public:
  struct Page {
    size_t chunk;
    StoredBytes bytes;
  };

  PcoArray(const Node& node, size_t chunk_count, std::vector<Page> pages, BlockIndex index)
      : Array(kPcoId, with_nullable(node.type(), false), index.value_count()),
        header_(text_of(node.metadata().bytes(kPcoHeader))),
        chunks_(chunk_count),
        pages_(std::move(pages)),
        index_(std::move(index)) {
    for (size_t chunk = 0; chunk < chunk_count; ++chunk) chunks_[chunk].metadata = node.buffer(chunk);
  }

  Bitmap validity(const Selection& /*rows*/) const override { return {}; }

  void read_fixed(const Selection& rows, FixedSpan out) const override {
    index_.for_each(rows, [&](const BlockPart& part) {
      at_place([&] { return format("{}: page {}", kPcoId, part.block); },
               [&] { read_part(part, out.from(part.position)); });
    });
  }

 private:
  struct Chunk {
    StoredBytes metadata;
    Lazy<pco::ChunkDecoder> decoder;
  };

  /// A page that has been decoded as far as any read has needed.
  struct OpenPage {
    std::mutex mutex;
    std::unique_ptr<pco::PageDecoder> decoder;
    Vector<std::byte> values;
  };

  void read_part(const BlockPart& part, FixedSpan out) const {
    const auto needed = static_cast<uint32_t>(part.values.bounds().end);
    if (part.is_whole) return open(part.block)->decode_until(needed, out.data);

    const uint64_t bytes = index_.values_in(part.block) * out.width;
    const std::shared_ptr<OpenPage> page = kept_.get(part.block, bytes, part.is_unfinished);
    const std::lock_guard lock(page->mutex);
    page->values.reserve(bytes);
    // Taken out while it runs, so that one that has failed is not used again.
    auto decoder = page->decoder ? std::move(page->decoder) : open(part.block);
    decoder->decode_until(needed, page->values.data());
    page->decoder = std::move(decoder);
    pick_values(page->values.data(), out.width, part.values, out.data);
  }

  std::unique_ptr<pco::PageDecoder> open(size_t page) const {
    const Chunk& chunk = chunks_[pages_[page].chunk];
    const pco::ChunkDecoder& decoder = chunk.decoder.get(
        [&] { return pco::ChunkDecoder(bytes_of(header_), chunk.metadata.all().span(), type()->number); });
    return pco::PageDecoder::open(decoder, pages_[page].bytes.all().span(), index_.values_in(page));
  }

  std::string header_;
  std::vector<Chunk> chunks_;
  std::vector<Page> pages_;
  BlockIndex index_;
  mutable KeptBlocks<OpenPage> kept_;
};

ArrayPtr parse_pco(const Node& node) {
  node.expect_type(node.type()->has_number() && node.type()->width() > 1, "a number of 16, 32 or 64 bits");
  const std::vector<ProtoReader> chunks = node.metadata().messages(kPcoChunks);
  size_t page_count = 0;
  for (const ProtoReader& chunk : chunks) page_count += chunk.messages(kPcoChunkPages).size();
  ArrayPtr validity = node.expect_with_validity(chunks.size() + page_count, 0);

  std::vector<PcoArray::Page> pages;
  pages.reserve(page_count);
  BlockIndex index;
  for (size_t chunk = 0; chunk < chunks.size(); ++chunk) {
    uint64_t room = pco::kMaxChunkValues;
    for (const ProtoReader& page : chunks[chunk].messages(kPcoChunkPages)) {
      const uint64_t count = page.integer(kPcoPageValueCount);
      if (count == 0) node.reject("page {} has no values", pages.size());
      if (count > room) node.reject("chunk {} has over {} values", chunk, pco::kMaxChunkValues);
      room -= count;
      index.add(count);
      pages.push_back({chunk, node.buffer(chunks.size() + pages.size())});
    }
  }
  auto values = std::make_shared<PcoArray>(node, chunks.size(), std::move(pages), std::move(index));
  return spread_over_valid_rows(node.type(), node.size(), std::move(values), std::move(validity));
}

}  // namespace

extern const Encoding kPcoEncoding{kPcoId, parse_pco};

StoredNode store_pco(std::span<const pco::Chunk> chunks, StoredValidity validity) {
  ProtoWriter metadata;
  metadata.bytes(kPcoHeader, pco::kHeader);
  for (const pco::Chunk& chunk : chunks) {
    ProtoWriter pages;
    for (const pco::Page& page : chunk.pages) {
      pages.bytes(kPcoChunkPages, ProtoWriter().integer(kPcoPageValueCount, page.value_count).finish());
    }
    metadata.bytes(kPcoChunks, pages.finish());
  }
  NodeWriter node(kPcoId, metadata.finish());
  for (const pco::Chunk& chunk : chunks) node.buffer(chunk.metadata);
  for (const pco::Chunk& chunk : chunks) {
    for (const pco::Page& page : chunk.pages) node.buffer(page.bytes);
  }
  return node.child(std::move(validity)).finish();
}

}  // namespace tailrace
