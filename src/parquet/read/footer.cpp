#include "parquet/read/footer.h"

#include <charconv>

#include "base/error.h"
#include "base/limits.h"
#include "base/search.h"
#include "parquet/read/limits.h"

namespace tailrace::parquet::read {
namespace {

/// A file ends with the length of its footer, and the magic bytes.
constexpr uint64_t kTrailerBytes = sizeof(uint32_t) + kMagic.size();

std::pair<std::string, std::string> parse_key_value(ThriftReader& in) {
  std::optional<std::string_view> key;
  std::string_view value;
  in.structure([&](int64_t id) {
    if (id == 1) key = in.bytes();
    if (id == 2) value = in.bytes().value_or("");
  });
  if (!key) fail_corrupt("an entry of the file's metadata has no key");
  return {std::string(*key), std::string(value)};
}

}  // namespace

Writer::Writer(std::string_view created_by) : name_(created_by.substr(0, created_by.find(' '))) {
  constexpr std::string_view kBefore = " version ";
  const size_t found = created_by.find(kBefore);
  if (found == std::string_view::npos) return;
  const char* next = created_by.data() + found + kBefore.size();
  const char* end = created_by.data() + created_by.size();
  for (unsigned& part : version_) {
    next = std::from_chars(next, end, part).ptr;
    if (next == end || *next != '.') break;
    ++next;
  }
}

bool Writer::is_before(std::string_view name, unsigned major, unsigned minor, unsigned patch) const {
  return is(name) && version_ < std::array{major, minor, patch};
}

Footer::Footer(FileBytes file) : file_(std::move(file)) {
  const uint64_t size = file_.size();
  const uint64_t tail_bytes = std::min(size, kTailBytes);
  tail_ = file_.read(size - tail_bytes, tail_bytes);
  const std::string_view tail = text_of(tail_.span());
  if (tail.ends_with("PARE")) {
    fail(ErrorCode::kUnsupported, "its footer is encrypted, and Parquet's encryption is not supported");
  }
  if (size < kMagic.size() + kTrailerBytes || !tail.ends_with(kMagic)) {
    fail_corrupt("it does not end with Parquet's magic bytes, so it was cut short or is not Parquet");
  }
  const auto length = load<uint32_t>(tail_.data() + tail_bytes - kTrailerBytes);
  if (length > size - kMagic.size() - kTrailerBytes) {
    fail_corrupt("its footer should have {} bytes, but the whole file has {}", length, size);
  }
  if (length > limits::kParquetFooterBytes) {
    fail(ErrorCode::kLimit, "its footer has {} bytes, and the limit is {}", length, limits::kParquetFooterBytes);
  }
  offset_ = size - kTrailerBytes - length;
  bytes_ = read({offset_, length});
  parse();
}

void Footer::parse() {
  ThriftReader in(bytes_.span(), "the footer");
  bool has_row_groups = false;
  const auto parse_element = [&] {
    // A list or a map takes a node more than it has fields.
    if (schema_.size() > 2 * limits::kFields) {
      fail(ErrorCode::kLimit, "its schema has more than the limit of {} fields", limits::kFields);
    }
    schema_.push_back(parse_schema_element(in));
  };
  const auto parse_order = [&] {
    const int64_t member = in.member();
    orders_.push_back(member == 1 || member == 2 ? static_cast<ColumnOrder>(member) : ColumnOrder::kUnknown);
  };
  // The number of rows, field 3, is left unread. Some writers get it wrong, and the row groups have it too.
  in.structure([&](int64_t id) {
    switch (id) {
      case 2: in.list(parse_element); break;
      case 4: has_row_groups = in.list([&] { parse_row_group(in); }); break;
      case 5: in.list([&] { key_values_.push_back(parse_key_value(in)); }); break;
      case 6: writer_ = Writer(in.bytes().value_or("")); break;
      case 7: in.list(parse_order); break;
      default: break;
    }
  });
  if (schema_.empty()) fail_corrupt("its footer has no schema");
  if (!has_row_groups) fail_corrupt("its footer has no list of row groups");
}

void Footer::parse_row_group(ThriftReader& in) {
  const size_t group = group_count();
  const size_t chunks_before = chunk_starts_.size();
  int64_t count = -1;
  in.structure([&](int64_t id) {
    if (id == 1) in.list([&] { chunk_starts_.push_back(in.position()); });
    if (id == 3) count = in.integer().value_or(-1);
  });
  if (count < 0) fail_corrupt("row group {} does not say how many rows it has", group);
  if (static_cast<uint64_t>(count) > limits::kRows - rows()) {
    fail(ErrorCode::kLimit, "it declares more than {} rows", limits::kRows);
  }
  group_ends_.push_back(rows() + count);
  const size_t chunks = chunk_starts_.size() - chunks_before;
  if (group == 0) chunks_per_group_ = chunks;
  if (chunks != chunks_per_group_) {
    fail_corrupt("row group {} has {} chunks, and the first has {}", group, chunks, chunks_per_group_);
  }
}

void Footer::expect_leaves(size_t count) const {
  if (group_count() == 0 || chunks_per_group_ == count) return;
  fail_corrupt("its row groups have {} chunks, and its schema {} columns", chunks_per_group_, count);
}

size_t Footer::group_of(uint64_t row) const { return count_below<uint64_t>(group_ends_, saturating_add(row, 1)); }

ChunkMetadata Footer::chunk(size_t group, size_t leaf) const {
  ChunkMetadata chunk = parse_chunk_metadata(bytes_.span().subspan(chunk_starts_[group * chunks_per_group_ + leaf]));
  const auto lies_within = [&](const Extent& part) {
    return part.offset >= kMagic.size() && part.offset <= offset_ && part.length <= offset_ - part.offset;
  };
  if (group_rows(group).empty()) chunk.pages = {offset_, 0};  // Writers differ in where they say that nothing is.
  if (!lies_within(chunk.pages)) {
    fail_corrupt("its pages should be {} bytes at {}, but the footer starts at {}", chunk.pages.length,
                 chunk.pages.offset, offset_);
  }
  if (writer_.is_before("parquet-mr", 1, 2, 9)) {
    constexpr uint64_t kUncountedBytes = 100;  // It left the dictionary page's header out of the chunk's size.
    chunk.pages.length = std::min(chunk.pages.length + kUncountedBytes, offset_ - chunk.pages.offset);
  }
  if (!lies_within(chunk.offset_index)) chunk.offset_index = {};
  if (!lies_within(chunk.column_index)) chunk.column_index = {};
  if (chunk.bloom_filter && !lies_within({*chunk.bloom_filter, chunk.bloom_filter_bytes})) chunk.bloom_filter.reset();
  return chunk;
}

Buffer Footer::read(const Extent& extent) const {
  if (!holds(extent)) return file_.read(extent.offset, extent.length);
  return tail_.slice(extent.offset - (file_.size() - tail_.size()), extent.length);
}

}  // namespace tailrace::parquet::read
