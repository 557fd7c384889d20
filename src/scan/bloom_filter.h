// Split-block Bloom filters, as Parquet defines them and as we also store them in Vortex files.
//
// A filter is an array of blocks. The high half of a value's hash picks a block, and the low half a bit in each of the
// block's eight words. So a probe touches 32 bytes, whatever the filter's size.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "base/buffer.h"
#include "types/column_path.h"

namespace tailrace {

struct BloomBlock {
  /// The block for `hash` in a filter of `block_count`, which is below 2^32.
  static uint64_t index_for(uint64_t hash, uint64_t block_count) { return (hash >> 32) * block_count >> 32; }

  void insert(uint64_t hash) {
    for (size_t i = 0; i < words.size(); ++i) words[i] |= bit_for(hash, i);
  }

  bool may_contain(uint64_t hash) const {
    uint32_t missing = 0;
    for (size_t i = 0; i < words.size(); ++i) missing |= bit_for(hash, i) & ~words[i];
    return missing == 0;
  }

  std::array<uint32_t, 8> words;

 private:
  static constexpr std::array<uint32_t, 8> kSalts = {0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d,
                                                     0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31};

  static uint32_t bit_for(uint64_t hash, size_t word) {
    return uint32_t{1} << (static_cast<uint32_t>(hash) * kSalts[word] >> 27);
  }
};

/// The hashes that go into a filter, which is sized by how many of them differ.
class DistinctHashes {
 public:
  void add(uint64_t hash) {
    hashes_.push_back(hash);
    if (hashes_.size() == next_sweep_) drop_repeats();
  }

  uint64_t held_bytes() const { return hashes_.size() * sizeof(uint64_t); }

  /// All that were added. A few may still repeat, if the values were chosen to collide.
  std::span<const uint64_t> finish() {
    drop_repeats();
    return hashes_;
  }

 private:
  void drop_repeats();

  Vector<uint64_t> hashes_;
  size_t next_sweep_ = 65'536;
};

/// The columns that the option `bloom_filters` names. Throws kInvalidArgument for one that a filter cannot serve.
std::vector<ColumnPath> find_bloom_columns(const Field& schema, std::span<const std::string> names);

}  // namespace tailrace
