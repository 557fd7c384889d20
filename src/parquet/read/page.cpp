// A data page is its repetition levels, its definition levels and its values. Levels that can only be zero are left
// out. In version 1 all three are compressed together, and each series of levels starts with its length. In version 2
// the header has those lengths, and only the values are compressed.
#include "parquet/read/page.h"

#include "array/plain.h"
#include "base/resources.h"
#include "codecs/brotli.h"
#include "codecs/gzip.h"
#include "codecs/lz4_blocks.h"
#include "codecs/snappy.h"
#include "codecs/zstd.h"
#include "kernels/crc32.h"
#include "parquet/read/limits.h"
#include "parquet/read/values.h"

namespace tailrace::parquet::read {
namespace {

Buffer inflate_with(Codec codec, const Buffer& stored, uint64_t size) {
  if (codec == Codec::kNone) return stored;
  if (size == 0) return {};
  switch (codec) {
    case Codec::kSnappy: return snappy_decompress(stored.span(), size).finish();
    case Codec::kGzip: return gzip_decompress(stored.span(), size).finish();
    case Codec::kBrotli: return brotli_decompress(stored.span(), size).finish();
    case Codec::kLz4: return lz4_hadoop_or_block_decompress(stored.span(), size).finish();
    case Codec::kZstd: return zstd_decompress(stored.span(), size).finish();
    case Codec::kLz4Raw: return lz4_block_decompress(stored.span(), size).finish();
    default: fail(ErrorCode::kUnsupported, "the codec {} is not supported", name_of(codec));
  }
}

/// Removes the first `length` bytes, and returns them.
Buffer take_front(Buffer& bytes, uint64_t length) {
  check_within("the page", bytes.size(), 0, length);
  return std::exchange(bytes, bytes.slice(length, bytes.size() - length)).slice(0, length);
}

Hybrid take_levels_v1(Buffer& body, Encoding encoding, unsigned greatest, uint32_t entries) {
  if (greatest == 0) return Hybrid(entries);
  const unsigned bits = std::bit_width(greatest);
  if (encoding == Encoding::kBitPacked) {
    return Hybrid::from_bit_packed(take_front(body, ceil_div(uint64_t{entries} * bits, 8)).span(), bits, entries);
  }
  if (encoding != Encoding::kRle) fail_encoding(encoding);
  const auto length = load<uint32_t>(take_front(body, sizeof(uint32_t)).data());
  return {take_front(body, length), bits, entries};
}

Hybrid take_levels_v2(Buffer& body, uint32_t length, unsigned greatest, uint32_t entries) {
  Buffer levels = take_front(body, length);
  return greatest == 0 ? Hybrid(entries) : Hybrid(std::move(levels), std::bit_width(greatest), entries);
}

struct Sections {
  Hybrid repetitions;
  Hybrid definitions;
  Buffer values;
};

Sections sections_v1(const Leaf& leaf, const StoredPage& page) {
  const PageHeader& header = page.header;
  Buffer body = page.inflated();
  Hybrid repetitions = take_levels_v1(body, header.repetition_encoding, leaf.max_repetition(), header.entries);
  Hybrid definitions = take_levels_v1(body, header.definition_encoding, leaf.max_definition, header.entries);
  return {std::move(repetitions), std::move(definitions), std::move(body)};
}

Sections sections_v2(const Leaf& leaf, const StoredPage& page) {
  const PageHeader& header = page.header;
  Buffer body = page.body;
  Hybrid repetitions = take_levels_v2(body, header.repetition_bytes, leaf.max_repetition(), header.entries);
  Hybrid definitions = take_levels_v2(body, header.definition_bytes, leaf.max_definition, header.entries);
  const uint64_t level_bytes = page.body.size() - body.size();
  if (level_bytes > header.inflated_bytes) {
    fail_corrupt("its levels take {} bytes, and the whole of it {}", level_bytes, header.inflated_bytes);
  }
  if (header.is_compressed) body = inflate_with(page.codec, body, header.inflated_bytes - level_bytes);
  return {std::move(repetitions), std::move(definitions), std::move(body)};
}

Slots slots_of(const Leaf& leaf, const Levels& levels) {
  const uint64_t count = levels.slots(leaf.max_repetition());
  const Buffer& valid = levels.validity(leaf.max_repetition(), leaf.max_definition);
  if (valid.empty()) return {count, count};
  return {count, BitView(valid.data(), 0, count).count_set(), bool_array(bool_type(), count, valid, 0)};
}

}  // namespace

bool StoredPage::matches_crc() const { return !header.crc || kernels::crc32(body.span()) == *header.crc; }

void StoredPage::check_crc() const {
  if (!matches_crc()) fail_corrupt("its bytes do not match their checksum (CRC)");
}

Buffer StoredPage::inflated() const { return inflate_with(codec, body, header.inflated_bytes); }

DataPagePtr open_data_page(const Leaf& leaf, const StoredPage& page) {
  const PageHeader& header = page.header;
  if (leaf.max_repetition() > 0 && header.entries > limits::kParquetPageValues) {
    fail(ErrorCode::kLimit, "it has {} values, and the limit in lists is {}", header.entries,
         limits::kParquetPageValues);
  }
  ++current_counters().segments_decoded;
  Sections sections = header.type == PageType::kData ? sections_v1(leaf, page) : sections_v2(leaf, page);
  Levels levels(leaf, sections.repetitions, std::move(sections.definitions));
  const Slots slots = slots_of(leaf, levels);
  const bool holds_codes = is_dictionary(header.encoding) && leaf.type->kind != Kind::kNull;
  // A required leaf has nulls too, where a struct around it has.
  const TypePtr type = with_nullable(leaf.type, leaf.type->nullable || slots.validity != nullptr);
  ArrayPtr values = holds_codes ? page_codes(sections.values, slots)
                                : page_values(leaf, type, header.encoding, sections.values, slots);
  return std::make_shared<DataPage>(DataPage{std::move(levels), std::move(values), holds_codes});
}

ArrayPtr open_dictionary_page(const Leaf& leaf, const StoredPage& page) {
  const PageHeader& header = page.header;
  if (header.encoding != Encoding::kPlain && !is_dictionary(header.encoding)) fail_encoding(header.encoding);
  ++current_counters().segments_decoded;
  return page_values(leaf, with_nullable(leaf.type, false), Encoding::kPlain, page.inflated(),
                     {header.entries, header.entries});
}

std::string name_of(Codec codec) {
  constexpr const char* kNames[] = {"none", "snappy", "gzip", "lzo", "brotli", "lz4", "zstd", "lz4_raw"};
  const auto number = static_cast<size_t>(codec);
  return number < std::size(kNames) ? kNames[number] : format("number {}", number);
}

}  // namespace tailrace::parquet::read
