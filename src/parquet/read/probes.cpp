#include "parquet/read/probes.h"

#include <xxhash.h>

#include "array/scalar.h"
#include "parquet/read/chunk_bytes.h"
#include "scan/bloom_filter.h"

namespace tailrace::parquet::read {
namespace {

/// A Bloom filter is a header of at most this size, and then its blocks.
constexpr uint64_t kBloomHeaderBytes = 64;

/// Whether equal values are stored as equal bytes, which decimals of any length and INT96 need not be.
bool can_be_probed(const Leaf& leaf) {
  if (leaf.physical == Physical::kBoolean || leaf.physical == Physical::kInt96 || !has_order(*leaf.type)) return false;
  return leaf.type->kind != Kind::kDecimal || (leaf.width != 0 && leaf.width <= sizeof(Int256));
}

bool has_only_codes(const ChunkMetadata& chunk) {
  constexpr uint32_t kCodes = bit_of(Encoding::kDictionary) | bit_of(Encoding::kPlainDictionary);
  constexpr uint32_t kLevels = bit_of(Encoding::kRle) | bit_of(Encoding::kBitPacked);
  // In the list of all encodings, PLAIN may be the dictionary's own or that of later pages, so it settles nothing.
  const uint32_t of_values = chunk.data_encodings.value_or(chunk.encodings & ~kLevels);
  return of_values != 0 && (of_values & ~kCodes) == 0;
}

/// A scan that goes on reads the dictionary again, so it is asked only if it is a small part of the chunk.
Extent dictionary_to_probe(const ChunkMetadata& chunk) {
  const uint64_t length = chunk.first_data_page - chunk.pages.offset;
  return has_only_codes(chunk) && length <= chunk.pages.length / 4 ? Extent{chunk.pages.offset, length} : Extent();
}

template <class T>
std::string bytes_of_value(const T& value, size_t size = sizeof(T)) {
  return {reinterpret_cast<const char*>(&value), size};
}

void add_float_forms(double value, unsigned width, std::vector<std::string>& forms) {
  // A value that is rounded here finds its neighbour, which only keeps a row group that could have been ruled out.
  const auto single = static_cast<float>(value);
  forms.push_back(width == 8   ? bytes_of_value(value)
                  : width == 4 ? bytes_of_value(single)
                               : bytes_of_value(float_to_half(single)));
  if (value != 0) return;
  forms.push_back(forms.back());
  forms.back().back() ^= '\x80';
}

void add_integer_forms(const Int256& value, const Leaf& leaf, std::vector<std::string>& forms) {
  forms.push_back(bytes_of_value(value, leaf.width));
  if (leaf.physical == Physical::kFixed) std::ranges::reverse(forms.back());
  if (leaf.type->has_integer() && leaf.type->width() < leaf.width) {
    // Some writers extend the top bit of a narrow unsigned value.
    forms.push_back(bytes_of_value(Int256::from_bytes(&value, leaf.type->width()), leaf.width));
  }
}

/// The extent of the filter's blocks, or nothing if it is of a kind that is not known here.
std::optional<Extent> find_bloom_blocks(const Footer& footer, const Extent& filter) {
  const Buffer header = footer.read({filter.offset, std::min(filter.length, kBloomHeaderBytes)});
  ThriftReader in(header.span(), "the header of a Bloom filter");
  uint64_t length = 0;
  unsigned usual_choices = 0;  // The first member of each union: blocks, xxHash and no compression.
  in.structure([&](int64_t id) {
    if (id == 1) length = in.integer().value_or(0);
    if (id >= 2 && id <= 4) usual_choices += in.member() == 1;
  });
  if (usual_choices != 3) return std::nullopt;
  const uint64_t offset = filter.offset + in.position();
  if (length == 0 || length % sizeof(BloomBlock) != 0 || length > footer.offset() - offset) {
    fail_corrupt("a Bloom filter at {} cannot have {} bytes", filter.offset, length);
  }
  return Extent{offset, length};
}

bool bloom_may_contain(const Footer& footer, const Extent& filter, std::span<const std::string> stored) {
  const std::optional<Extent> blocks = find_bloom_blocks(footer, filter);
  if (!blocks) return true;
  // A few values need only their own blocks, unless each read is a request.
  const bool reads_all = footer.file().is_remote() || stored.size() * 4 * kKiB >= blocks->length;
  const Buffer all = reads_all ? footer.read(*blocks) : Buffer();
  return std::ranges::any_of(stored, [&](const std::string& value) {
    const uint64_t hash = XXH64(value.data(), value.size(), 0);
    const uint64_t at = BloomBlock::index_for(hash, blocks->length / sizeof(BloomBlock)) * sizeof(BloomBlock);
    const Buffer block =
        reads_all ? all.slice(at, sizeof(BloomBlock)) : footer.read({blocks->offset + at, sizeof(BloomBlock)});
    return load<BloomBlock>(block.data()).may_contain(hash);
  });
}

bool dictionary_may_contain(const Leaf& leaf, const StoredPage& page, std::span<const std::string> stored) {
  const Buffer inflated = page.inflated();
  Bytes entries(inflated.span(), "the dictionary page");
  for (uint32_t i = 0; i < page.header.entries; ++i) {
    const uint64_t length = leaf.width != 0 ? leaf.width : entries.take<uint32_t>();
    if (std::binary_search(stored.begin(), stored.end(), text_of(entries.take(length).span()))) return true;
  }
  return false;
}

}  // namespace

Extent probe_extent(const Footer& footer, const Leaf& leaf, const ChunkMetadata& chunk) {
  if (!can_be_probed(leaf)) return {};
  if (!chunk.bloom_filter) return dictionary_to_probe(chunk);
  const uint64_t header_bytes = std::min(kBloomHeaderBytes, footer.offset() - *chunk.bloom_filter);
  return {*chunk.bloom_filter, chunk.bloom_filter_bytes != 0 ? chunk.bloom_filter_bytes : header_bytes};
}

std::vector<std::string> stored_forms(const Leaf& leaf, std::span<const Scalar> values) {
  if (!can_be_probed(leaf)) return {};
  std::vector<std::string> forms;
  for (const Scalar& value : values) {
    if (const auto* bytes = std::get_if<std::string>(&value)) forms.push_back(*bytes);
    if (const auto* number = std::get_if<double>(&value)) add_float_forms(*number, leaf.width, forms);
    if (const auto* integer = std::get_if<Int256>(&value)) add_integer_forms(*integer, leaf, forms);
  }
  std::ranges::sort(forms);
  return forms;
}

bool chunk_may_contain(const File& file, const Leaf& leaf, const ChunkMetadata& chunk,
                       std::span<const std::string> stored) {
  const Extent extent = probe_extent(file.footer(), leaf, chunk);
  if (extent.length == 0) return true;
  if (chunk.bloom_filter) return bloom_may_contain(file.footer(), extent, stored);
  const StoredPage page = parse_stored_page(file.footer().read(extent), chunk.codec);
  if (page.header.type != PageType::kDictionary) return true;
  if (file.verifies_checksums()) page.check_crc();
  return dictionary_may_contain(leaf, page, stored);
}

}  // namespace tailrace::parquet::read
