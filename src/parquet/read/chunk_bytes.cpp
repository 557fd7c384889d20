#include "parquet/read/chunk_bytes.h"

#include "base/pending_read.h"
#include "parquet/read/limits.h"

namespace tailrace::parquet::read {
namespace {

void check_page_fits(const PageHeader& header, uint64_t room) {
  if (header.total_bytes() <= room) return;
  fail_corrupt("it should have {} bytes, but only {} are left for it", header.total_bytes(), room);
}

bool locations_fit(std::span<const PageLocation> pages, const Extent& chunk, uint64_t rows) {
  const auto goes_back = [](const PageLocation& a, const PageLocation& b) {
    return a.offset >= b.offset || a.first_row >= b.first_row;
  };
  return !pages.empty() && pages.front().first_row == 0 && pages.front().offset >= chunk.offset &&
         pages.back().first_row < rows && pages.back().offset < chunk.end() &&
         std::ranges::adjacent_find(pages, goes_back) == pages.end();
}

}  // namespace

StoredPage parse_stored_page(const Buffer& bytes, Codec codec) {
  const std::optional<PageHeader> header = parse_page_header(bytes.span());
  if (!header) fail_corrupt("its header goes on past its {} bytes", bytes.size());
  check_page_fits(*header, bytes.size());
  return {*header, bytes.slice(header->header_bytes, header->stored_bytes), codec};
}

PageHeader ChunkBytes::header_at(uint64_t offset) const {
  const uint64_t room = chunk_.pages.end() - offset;
  for (uint64_t length = header_guess_; true; length *= 8) {
    if (const auto header = parse_page_header(read_from_blocks({offset, std::min(length, room)}).span())) {
      check_page_fits(*header, room);
      // A header is long only for its bounds, and then the next ones are likely to be too.
      header_guess_ = std::max<uint64_t>(256, 2 * header->header_bytes);
      return *header;
    }
    if (length >= room) fail_corrupt("its header goes on past the end of the chunk");
    if (length >= limits::kParquetHeaderBytes) {
      fail(ErrorCode::kLimit, "its header is longer than the limit of {} bytes", limits::kParquetHeaderBytes);
    }
  }
}

StoredPage ChunkBytes::page_at(uint64_t offset, const PageHeader& header) const {
  return {header, read_from_blocks({offset + header.header_bytes, header.stored_bytes}), chunk_.codec};
}

StoredPage ChunkBytes::page_in(const Extent& extent) const { return parse_stored_page(read(extent), chunk_.codec); }

void ChunkBytes::add_blocks(const Extent& part, std::vector<Extent>& extents) const {
  const Extent& all = chunk_.pages;
  for (uint64_t begin = part.offset - (part.offset - all.offset) % kBlockBytes; begin < part.end();
       begin += kBlockBytes) {
    extents.push_back({begin, std::min(kBlockBytes, all.end() - begin)});
  }
}

Buffer ChunkBytes::read(const Extent& extent) const {
  if (!is_small()) return footer_.read(extent);
  return whole_.get([&] { return footer_.read(chunk_.pages); })
      .slice(extent.offset - chunk_.pages.offset, extent.length);
}

/// Bytes that lie across blocks are put together from those, so that what has been fetched ahead is not asked for
/// again.
Buffer ChunkBytes::read_from_blocks(const Extent& extent) const {
  const FileBytes& file = footer_.file();
  if (!file.is_remote()) return read(extent);
  std::vector<Extent> blocks;
  add_blocks(extent, blocks);
  if (blocks.size() <= 1 || file.pending_reads().find(extent)) return read(extent);
  Vector<std::byte> bytes(extent.length);
  for (const Extent& block : blocks) {
    const uint64_t begin = std::max(block.offset, extent.offset);
    file.read_into(begin, {&bytes[begin - extent.offset], std::min(block.end(), extent.end()) - begin});
  }
  return bytes.finish();
}

std::vector<PageLocation> OffsetIndexes::of(const ChunkMetadata& chunk, uint64_t rows) const {
  if (chunk.offset_index.length == 0) return {};
  std::vector<PageLocation> pages = parse_offset_index(read(chunk.offset_index).span());
  if (!locations_fit(pages, chunk.pages, rows)) pages.clear();
  return pages;
}

Buffer OffsetIndexes::read(const Extent& extent) const {
  const FileBytes& file = footer_.file();
  if (!file.is_remote() || footer_.holds(extent) || file.pending_reads().find(extent)) return footer_.read(extent);
  const std::lock_guard lock(mutex_);
  if (!fetched_.contains(extent)) {
    // Later row groups come next. A little of what lies before serves a scan that takes its columns in another order.
    const uint64_t begin = extent.offset - std::min(extent.offset, 16 * kKiB);
    const uint64_t end = std::max(extent.end(), std::min(extent.offset + 512 * kKiB, footer_.offset()));
    fetched_bytes_ = file.read(begin, end - begin);
    fetched_ = {begin, end - begin};
  }
  return fetched_bytes_.slice(extent.offset - fetched_.offset, extent.length);
}

}  // namespace tailrace::parquet::read
