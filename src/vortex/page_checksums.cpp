#include "vortex/page_checksums.h"

#include "base/error.h"
#include "kernels/xxh3.h"

namespace tailrace::vortex {
namespace {

/// The stored form fixes this. Regions load pages of the same size, so a test never takes a read of its own.
constexpr uint64_t kCheckedPageBytes = 4096;
static_assert(kCheckedPageBytes == PagedRegion::kPageBytes);

/// A local file is read this much at a time, so that the bytes are still in the L2 cache when they are tested.
constexpr uint64_t kReadStepBytes = 256 * kKiB;

/// Ends the table. It shows that a file has checksums even if damage has taken their entry out of the postscript.
constexpr std::string_view kTableMark = "TRCHECK2";

/// Of the table itself, of the postscript and of the descriptions.
constexpr uint64_t kTableHeadBytes = (2 + kDescriptionCount) * sizeof(uint64_t);

uint32_t short_checksum(ByteSpan bytes) { return static_cast<uint32_t>(kernels::xxh3(bytes)); }

uint64_t page_checksum_bytes(uint64_t segment_bytes) {
  return ceil_div(segment_bytes, kCheckedPageBytes) * sizeof(uint32_t);
}

/// The memory of a segment and of the page checksums after it, whether or not they have been read into it yet.
class CheckedPages {
 public:
  CheckedPages(const Buffer& stored, Extent segment)
      : pages_(stored.span().first(segment.length)),
        checksums_(stored.span().subspan(segment.length)),
        file_offset_(segment.offset) {}

  /// Comes first. It ties the checksums to this file and to their place in it.
  void check_checksums(uint32_t expected) const {
    expect_checksum("the checksums of its pages", expected, short_checksum(checksums_));
  }

  void check(Extent pages) const {
    for (uint64_t at = pages.offset; at < pages.end(); at += kCheckedPageBytes) {
      const auto expected = load<uint32_t>(&checksums_[at / kCheckedPageBytes * sizeof(uint32_t)]);
      const ByteSpan page = pages_.subspan(at, std::min(kCheckedPageBytes, pages_.size() - at));
      if (const uint32_t found = short_checksum(page); found != expected) {
        expect_checksum(format("the {} bytes at {}", page.size(), file_offset_ + at), expected, found);
      }
    }
  }

 private:
  ByteSpan pages_;
  ByteSpan checksums_;
  uint64_t file_offset_;
};

class PageChecksums final : public Checksums {
 public:
  PageChecksums(const Footer& footer, const Buffer& table) : footer_(footer) {
    Bytes rest(table.span(), "the table of checksums");
    const auto of_table = rest.take<uint64_t>();
    expect_checksum(rest.what(), of_table, kernels::xxh3(rest.span()));
    expect_checksum("the postscript", rest.take<uint64_t>(), kernels::xxh3(footer.postscript.span()));
    check_descriptions(footer, rest);
    segments_ = table.slice(kTableHeadBytes, footer.segment_count() * sizeof(uint32_t));
  }

  Extent extent_to_read(Extent segment) const override {
    return {segment.offset, segment.length + page_checksum_bytes(segment.length)};
  }

  StoredBytes open_segment(uint32_t id, Reading reading) const override {
    const bool whole = reading == Reading::kWhole;
    const FileBytes& file = footer_.file;
    const Extent segment = footer_.segment(id);
    const auto expected = load<uint32_t>(segments_.data() + uint64_t{id} * sizeof(uint32_t));
    const bool takes_one_read = segment.length <= (whole ? kReadStepBytes : kCheckedPageBytes);
    if (!takes_one_read && !file.in_memory() && !file.is_remote()) return read_by_pages(segment, expected, reading);

    const Buffer stored = file.read(segment.offset, extent_to_read(segment).length);
    const CheckedPages pages(stored, segment);
    pages.check_checksums(expected);
    Buffer bytes = stored.slice(0, segment.length);
    if (whole) {
      pages.check({0, segment.length});
      return StoredBytes::transient(std::move(bytes));
    }
    return StoredBytes(std::make_shared<PagedRegion>(std::move(bytes), [pages](Extent some) { pages.check(some); }));
  }

 private:
  StoredBytes read_by_pages(Extent segment, uint32_t expected, Reading reading) const {
    const SegmentMemory memory(footer_.file, extent_to_read(segment), reading);
    const Buffer& stored = memory.bytes();
    const CheckedPages pages(stored, segment);

    // The last page has the array's tree, which every reader needs, so the checksums cost no read of their own.
    const uint64_t last_page = (segment.length - 1) / kCheckedPageBytes * kCheckedPageBytes;
    memory.read({last_page, stored.size() - last_page});
    pages.check_checksums(expected);
    const auto load_pages = [memory, pages, last_page](Extent wanted) {
      for (uint64_t begin = wanted.offset; begin < wanted.end(); begin += kReadStepBytes) {
        const uint64_t end = std::min(begin + kReadStepBytes, wanted.end());
        memory.read({begin, std::min(end, last_page) - begin});
        pages.check({begin, end - begin});
      }
    };
    return StoredBytes(std::make_shared<PagedRegion>(stored.slice(0, segment.length), load_pages));
  }

  const Footer& footer_;
  Buffer segments_;  // For each, the checksum of its page checksums.
};

}  // namespace

std::unique_ptr<const Checksums> read_page_checksums(const Footer& footer) {
  // Damage would have to remove both signs of the table to hide it. A tool that writes a new file with our metadata
  // leaves neither, since it does not put the value where we do.
  const uint64_t end = footer.postscript_offset();
  const std::optional<Extent> table = footer.find_user_metadata(kPageChecksumsKey);
  const bool is_listed = table && table->end() == end;
  const bool is_marked = end >= kTableMark.size() &&
                         text_of(footer.read({end - kTableMark.size(), kTableMark.size()}).span()) == kTableMark;
  if (is_listed) return std::make_unique<PageChecksums>(footer, footer.read(*table));
  if (is_marked) fail_corrupt("damage in the postscript: it does not list the table of checksums that precedes it");
  return nullptr;
}

ByteSpan PageChecksumWriter::add_segment(std::span<const ByteSpan> pieces) {
  pages_.clear();
  // Only the pages that span pieces are copied.
  std::byte joined[kCheckedPageBytes];
  size_t joined_bytes = 0;
  for (ByteSpan piece : pieces) {
    while (!piece.empty()) {
      const ByteSpan part = piece.first(std::min<size_t>(piece.size(), kCheckedPageBytes - joined_bytes));
      piece = piece.subspan(part.size());
      if (part.size() == kCheckedPageBytes) {
        pages_.push_back(short_checksum(part));
        continue;
      }
      copy_bytes(joined + joined_bytes, part.data(), part.size());
      joined_bytes = (joined_bytes + part.size()) % kCheckedPageBytes;
      if (joined_bytes == 0) pages_.push_back(short_checksum(joined));
    }
  }
  if (joined_bytes != 0) pages_.push_back(short_checksum({joined, joined_bytes}));

  const ByteSpan checksums = std::as_bytes(std::span(pages_));
  segments_.push_back(short_checksum(checksums));
  return checksums;
}

uint64_t PageChecksumWriter::table_bytes() const {
  return kTableHeadBytes + round_up(segments_.size() * sizeof(uint32_t), sizeof(uint64_t)) + kTableMark.size();
}

Buffer PageChecksumWriter::table(const Descriptions& descriptions, ByteSpan postscript) const {
  Vector<std::byte> bytes(sizeof(uint64_t));
  store(bytes.extend(sizeof(uint64_t)), kernels::xxh3(postscript));
  append_checksums(descriptions, bytes);
  bytes.append(std::as_bytes(std::span(segments_)));
  if (segments_.size() % 2 == 1) store(bytes.extend(sizeof(uint32_t)), uint32_t{0});
  bytes.append(bytes_of(kTableMark));
  store(bytes.data(), kernels::xxh3(bytes.bytes().subspan(sizeof(uint64_t))));
  return bytes.finish();
}

}  // namespace tailrace::vortex
