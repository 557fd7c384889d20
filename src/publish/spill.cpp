// A record is a RecordHeader and its columns. A column is a ColumnHeader, its four buffers, its children and then any
// dictionary's entries. Only this process reads it, so it is laid out as memory is.
#include "publish/spill.h"

#include <ranges>

#include "base/assert.h"
#include "kernels/integers.h"

namespace tailrace {
namespace {

/// Every part of a record starts at a multiple of this, which suits any value.
constexpr uint64_t kSpillAlignment = 16;

struct RecordHeader {
  SpillFile::List previous;
  uint64_t rows;
  uint64_t bytes;
  uint64_t column_count;
};

struct ColumnHeader {
  uint64_t size;
  uint64_t null_count;
  uint64_t validity_bytes;
  uint64_t values_bytes;
  uint64_t offsets_bytes;
  uint64_t string_bytes;
  uint32_t child_count;
  uint16_t has_strings;
  uint16_t has_dictionary;
};

class RecordWriter {
 public:
  template <class Header>
  void put_header(const Header& header) {
    put(std::as_bytes(std::span(&header, 1)));
  }

  void put_column(const Column& column) {
    // Strings may be borrowed from a buffer that holds other rows' too.
    const bool has_strings = !column.data.empty();
    TAILRACE_ASSERT(!has_strings || column.layout == BytesLayout::kOffsets64);
    const uint64_t first = has_strings ? column.offset_at(0) : 0;
    const ByteSpan strings =
        has_strings ? column.data[0].span().subspan(first, column.offset_at(column.size) - first) : ByteSpan();

    put_header(ColumnHeader{.size = column.size,
                            .null_count = column.null_count,
                            .validity_bytes = column.validity.size(),
                            .values_bytes = column.values.size(),
                            .offsets_bytes = column.offsets.size(),
                            .string_bytes = strings.size(),
                            .child_count = static_cast<uint32_t>(column.children.size()),
                            .has_strings = has_strings,
                            .has_dictionary = column.dictionary != nullptr});
    put(column.validity.span());
    put(column.values.span());
    std::byte* offsets = put(column.offsets.span());
    if (first != 0) kernels::add_constant(offsets, column.size + 1, sizeof(uint64_t), 0 - first);
    put(strings);
    for (const Column& child : column.children) put_column(child);
    if (column.dictionary) put_column(column.dictionary->values);
  }

  ByteSpan bytes() const { return record_.bytes(); }

 private:
  /// Returns the copy, which is good until the next call.
  std::byte* put(ByteSpan bytes) {
    const uint64_t padded = round_up(bytes.size(), kSpillAlignment);
    std::byte* copy = record_.extend(padded);
    copy_bytes(copy, bytes.data(), bytes.size());
    std::fill(copy + bytes.size(), copy + padded, std::byte{0});
    return copy;
  }

  Vector<std::byte> record_;
};

class RecordReader {
 public:
  explicit RecordReader(Buffer record) : record_(std::move(record)) {}

  template <class Header>
  Header take_header() {
    return load<Header>(take(sizeof(Header)).data());
  }

  Column take_column() {
    const auto header = take_header<ColumnHeader>();
    Column column{.size = header.size, .null_count = header.null_count, .layout = BytesLayout::kOffsets64};
    column.validity = take(header.validity_bytes);
    column.values = take(header.values_bytes);
    column.offsets = take(header.offsets_bytes);
    if (header.has_strings != 0) column.data.push_back(take(header.string_bytes));
    for (uint32_t child = 0; child < header.child_count; ++child) column.children.push_back(take_column());
    if (header.has_dictionary != 0) {
      column.dictionary = std::make_shared<Dictionary>(Dictionary{next_unique_id(), take_column()});
    }
    return column;
  }

 private:
  Buffer take(uint64_t length) {
    const uint64_t offset = std::exchange(position_, position_ + round_up(length, kSpillAlignment));
    return record_.slice(offset, length);
  }

  Buffer record_;
  uint64_t position_ = 0;
};

}  // namespace

void SpillFile::append(List& list, const DecodedRows& rows) {
  RecordWriter record;
  record.put_header(RecordHeader{list, rows.rows, rows.bytes, rows.columns.size()});
  for (const Column& column : rows.columns) record.put_column(column);
  list = {.offset = file_.append(record.bytes()), .length = record.bytes().size()};
}

void SpillFile::read(List list, const std::function<void(const DecodedRows&)>& consume) const {
  std::vector<List> newest_first;
  while (list.length != 0) {
    newest_first.push_back(list);
    RecordHeader header{};
    file_.read(list.offset, std::as_writable_bytes(std::span(&header, 1)));
    list = header.previous;
  }
  for (const List& place : std::views::reverse(newest_first)) {
    Vector<std::byte> bytes(place.length);
    file_.read(place.offset, bytes);
    RecordReader record(bytes.finish());
    const auto header = record.take_header<RecordHeader>();
    DecodedRows rows{.rows = header.rows, .bytes = header.bytes};
    for (uint64_t column = 0; column < header.column_count; ++column) rows.columns.push_back(record.take_column());
    consume(rows);
  }
}

}  // namespace tailrace
