// Like fastlanes.bitpacked, but each block of 1,024 has its own number of bits, which its size tells.
//   One buffer of blocks. Children: the byte offset of each block and of the end, [patches], [validity].
#include "array/fixed_array.h"
#include "array/validity.h"
#include "encodings/patches.h"
#include "kernels/fastlanes.h"

namespace tailrace {
namespace {

enum BitPackedV2Field : uint64_t {
  kBitPackedV2Offset = 1,  ///< The position of row 0 in the first block.
  kBitPackedV2BlockOffsetType = 2,
  kBitPackedV2Patches = 3,
  kBitPackedV2HasValidity = 4,
};

class BlockPackedArray final : public FixedArray {
 public:
  explicit BlockPackedArray(const Node& node)
      : FixedArray("fastlanes.bitpacked.v2", node.type(), node.size()),
        offset_(node.block_offset(kBitPackedV2Offset)),
        patches_(node, kBitPackedV2Patches, 1, node.type()) {
    node.expect_type(type()->has_integer(), "an integer type");
    const size_t children = 1 + patches_.child_count();
    node.expect(1, children + (node.metadata().integer(kBitPackedV2HasValidity) != 0 ? 1 : 0));
    validity_ = node.validity_child(children);
    const TypePtr offset_type = node.integer_type(kBitPackedV2BlockOffsetType);
    if (!is_unsigned(offset_type->number)) node.reject("the offsets are {}, not unsigned", offset_type->to_string());
    const uint64_t blocks = ceil_div(offset_ + size(), kBlockRows);
    starts_ = node.child(0, offset_type, blocks + 1);
    origin_ = index_at(*starts_, 0);
    packed_ = node.buffer(0).aligned(type()->width());
    if (const uint64_t bytes = index_at(*starts_, blocks) - origin_; bytes != packed_.size()) {
      node.reject("expected {} bytes, found {}", bytes, packed_.size());
    }
  }

  Bitmap validity(const Selection& rows) const override { return read_validity(validity_, rows); }

 private:
  void read_range(RowRange rows, FixedSpan out) const override {
    for_each_aligned_block(Selection(rows).plus(offset_), [&](const Selection& part, uint64_t position) {
      alignas(64) std::byte values[kBlockRows * sizeof(uint64_t)];
      unpack(part[0] / kBlockRows, values);
      std::memcpy(out.from(position).data, values + part[0] % kBlockRows * out.width, part.size() * out.width);
    });
    patches_.apply(rows, out);
  }

  void unpack(uint64_t block, std::byte* values) const {
    constexpr uint64_t kBytesPerBit = kernels::packed_block_bytes(1);
    uint64_t bounds[2];
    read_indices(*starts_, RowRange{block, block + 2}, bounds);
    const uint64_t start = bounds[0] - origin_;
    const uint64_t bytes = bounds[1] - bounds[0];
    const unsigned width = type()->width();
    if (start % kBytesPerBit != 0 || bytes % kBytesPerBit != 0 || bytes / kBytesPerBit > 8 * width) {
      reject("block {} has {} bytes at {}, which is no whole number of bits up to {}", block, bytes, start, 8 * width);
    }
    kernels::unpack_blocks(packed_.read(start, bytes).data(), 1, width, bytes / kBytesPerBit, values);
  }

  uint64_t offset_;
  Patches patches_;
  ArrayPtr validity_;
  ArrayPtr starts_;
  uint64_t origin_ = 0;
  StoredBytes packed_;
};

}  // namespace

extern const Encoding kBitPackedV2Encoding{"fastlanes.bitpacked.v2", parse_as<BlockPackedArray>};

}  // namespace tailrace
