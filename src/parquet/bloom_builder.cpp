#include "parquet/bloom_builder.h"

#include <xxhash.h>

#include "parquet/leaf_values.h"
#include "parquet/metadata.h"

namespace tailrace::parquet {
namespace {

/// At least 10.6 bits for a value, which makes at most one probe in 100 wrong.
constexpr uint64_t kMostValuesPerBlock = 24;

/// Arrow and parquet-java refuse a filter of over 128 MiB.
constexpr uint64_t kMostBloomBlocks = 128 * kMiB / sizeof(BloomBlock);

uint64_t plain_hash(const void* bytes, size_t size) { return XXH64(bytes, size, 0); }

}  // namespace

void BloomBuilder::add(const Column& values) {
  if (leaf_.holds_strings()) {
    for (const std::string_view value : list_strings(values)) add_value(value);
    return;
  }
  const std::string_view all = text_of(values.values.span());
  for (uint64_t i = 0; i < values.size; ++i) add_value(all.substr(i * leaf_.width, leaf_.width));
}

void BloomBuilder::add_value(std::string_view plain) {
  hashes_.add(plain_hash(plain.data(), plain.size()));
  if (leaf_.order == Order::kFloat) add_equal_floats(plain);
}

/// A reader may hash only the bits of its own literal, and yet take both zeros as equal, and all NaNs. So a zero also
/// stands for the other, and a NaN for the usual one of either sign.
void BloomBuilder::add_equal_floats(std::string_view plain) {
  const unsigned fraction_bits = leaf_.width == 8 ? 52 : leaf_.width == 4 ? 23 : 10;
  const uint64_t sign = uint64_t{1} << (8 * leaf_.width - 1);
  const uint64_t infinity = (sign - 1) & ~low_bits(fraction_bits);
  uint64_t magnitude = 0;
  copy_bytes(&magnitude, plain.data(), plain.size());
  magnitude &= sign - 1;
  if (magnitude != 0 && magnitude <= infinity) return;
  if (magnitude != 0) magnitude = infinity | uint64_t{1} << (fraction_bits - 1);
  for (const uint64_t bits : {magnitude, magnitude | sign}) hashes_.add(plain_hash(&bits, leaf_.width));
}

Buffer BloomBuilder::finish() {
  const std::span<const uint64_t> hashes = hashes_.finish();
  // Other readers want a power of two.
  const uint64_t count = std::min(std::bit_ceil(ceil_div(hashes.size(), kMostValuesPerBlock)), kMostBloomBlocks);
  Vector<BloomBlock> blocks(count, BloomBlock{});
  for (const uint64_t hash : hashes) blocks[BloomBlock::index_for(hash, count)].insert(hash);

  Vector<std::byte> stored;
  stored.append(bytes_of(serialize_bloom_header(blocks.bytes().size())));
  stored.append(blocks.bytes());
  return stored.finish();
}

}  // namespace tailrace::parquet
