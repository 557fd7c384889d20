// FastLanes run-length encoding, which is in effect a small dictionary for each block of 1,024 rows.
//   Children: values; indices into their block's values, with the nulls; the offset of each block's first value.
#include "array/fixed_array.h"
#include "encodings/serialize.h"
#include "kernels/gather.h"
#include "kernels/integers.h"

namespace tailrace {
namespace {

enum RleField : uint64_t {
  kRleValueCount = 1,
  kRleIndexCount = 2,  ///< The indices fill whole blocks.
  kRleIndexType = 3,
  kRleBlockCount = 4,
  kRleValueOffsetType = 5,
  kRleOffset = 6,  ///< The position of row 0 in the first block.
};

class RleArray final : public FixedArray {
 public:
  explicit RleArray(const Node& node)
      : FixedArray("fastlanes.rle", node.type(), node.size()), offset_(node.block_offset(kRleOffset)) {
    node.expect_type(type()->has_number(), "a number type");
    node.expect(0, 3);
    const uint64_t values = node.count(kRleValueCount);
    const uint64_t indices = node.count(kRleIndexCount);
    const uint64_t blocks = node.count(kRleBlockCount);
    if (indices != blocks * kBlockRows || offset_ + size() > indices || values > indices) {
      node.reject("{} values, {} indices and {} blocks do not suit {} rows", values, indices, blocks, size());
    }
    values_ = node.child(0, with_nullable(type(), false), values);
    indices_ = node.child(1, node.integer_type(kRleIndexType, type()->nullable), indices);
    offsets_ = node.child(2, node.integer_type(kRleValueOffsetType), blocks);
  }

  Bitmap validity(const Selection& rows) const override { return indices_->validity(rows.plus(offset_)); }

 private:
  void read_range(RowRange rows, FixedSpan out) const override {
    for_each_aligned_block(Selection(rows).plus(offset_), [&](const Selection& block, uint64_t position) {
      read_in_block(block, out.from(position));
    });
  }

  void read_list(const Selection& rows, FixedSpan out) const override {
    for_each_cluster(rows, kBlockRows, offset_, [&](std::span<const uint32_t> offsets, uint64_t position) {
      read_in_block(rows.slice(position, offsets.size()).plus(offset_), out.from(position));
    });
  }

  RowRange values_of(uint64_t block) const {
    const uint64_t origin = index_at(*offsets_, 0);
    const uint64_t begin = index_at(*offsets_, block);
    const uint64_t end =
        block + 1 < offsets_->size() ? index_at(*offsets_, block + 1) : saturating_add(origin, values_->size());
    if (begin < origin || end <= begin || end - origin > values_->size()) {
      reject("the offsets of block {} do not ascend within the values", block);
    }
    return {begin - origin, end - origin};
  }

  /// `positions` are among the indices, and lie in one block.
  void read_in_block(const Selection& positions, FixedSpan out) const {
    RowRange used = values_of(positions[0] / kBlockRows);
    uint32_t indices[kBlockRows];
    if (used.size() == 1) {
      std::fill_n(indices, positions.size(), 0);  // The stored ones need not be.
    } else {
      read_indices(*indices_, positions, indices);
    }
    kernels::Extremes extremes = kernels::find_extremes(indices, positions.size(), sizeof(uint32_t), false);
    if (const uint64_t limit = std::min<uint64_t>(used.size(), UINT16_MAX + 1); extremes.max >= limit) {
      const Bitmap valid = indices_->validity(positions);
      for (uint64_t i = 0; i < positions.size(); ++i) {
        if (indices[i] < limit) continue;
        if (valid.empty() || valid[i]) {
          reject("row {} has the index {}, but its block has {} values", positions[i] - offset_, indices[i],
                 used.size());
        }
        indices[i] = 0;
      }
      extremes = {0, limit - 1};
    }
    used = {used.begin + extremes.min, used.begin + extremes.max + 1};
    Vector<std::byte> values(used.size() * out.width);
    values_->read_fixed(used, {values.data(), out.width});
    kernels::gather(values.data(), used.size(), out.width, {indices, positions.size()}, extremes.min, out.data);
  }

  uint64_t offset_;
  ArrayPtr values_;
  ArrayPtr indices_;
  ArrayPtr offsets_;
};

}  // namespace

extern const Encoding kRleEncoding{"fastlanes.rle", parse_as<RleArray>};

StoredNode store_rle(StoredNode values, uint64_t value_count, StoredIntegers indices, StoredIntegers offsets,
                     uint64_t block_count) {
  ProtoWriter metadata;
  metadata.integer(kRleValueCount, value_count)
      .integer(kRleIndexCount, block_count * kBlockRows)
      .integer(kRleIndexType, indices.type_code())
      .integer(kRleBlockCount, block_count)
      .integer(kRleValueOffsetType, offsets.type_code());
  NodeWriter node(kRleEncoding.id, metadata.finish());
  return node.child(std::move(values)).child(std::move(indices.node)).child(std::move(offsets.node)).finish();
}

}  // namespace tailrace
