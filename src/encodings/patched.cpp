// Numbers with exceptions, which are grouped by block of 1,024 and then by lane, so that a block finds its own at once.
// Children: the values; where each lane's patches start, and the last end; positions in the block; the patches.
#include "array/fixed_array.h"
#include "encodings/node.h"

namespace tailrace {
namespace {

enum PatchedField : uint64_t {
  kPatchedPatchCount = 1,
  kPatchedLaneCount = 2,  ///< Of a block.
  kPatchedOffset = 3,     ///< The position of row 0 in the first block.
};

constexpr uint64_t kMostLanes = 128;

class PatchedArray final : public FixedArray {
 public:
  explicit PatchedArray(const Node& node)
      : FixedArray("vortex.patched", node.type(), node.size()),
        lanes_(node.count(kPatchedLaneCount)),
        offset_(node.block_offset(kPatchedOffset)) {
    if (!std::has_single_bit(lanes_) || lanes_ > kMostLanes) {
      node.reject("found {} lanes, expected a power of two up to {}", lanes_, kMostLanes);
    }
    inner_ = node.child(0, type(), size());
    starts_ = node.child(1, number_type(NumberType::kU32), ceil_div(offset_ + size(), kBlockRows) * lanes_ + 1);
    positions_ = node.child(2, number_type(NumberType::kU16), node.count(kPatchedPatchCount));
    patches_ = node.child(3, type(), node.count(kPatchedPatchCount));
  }

  Bitmap validity(const Selection& rows) const override { return inner_->validity(rows); }

 private:
  void read_range(RowRange rows, FixedSpan out) const override {
    inner_->read_fixed(rows, out);
    for_each_aligned_block(Selection(rows).plus(offset_), [&](const Selection& part, uint64_t position) {
      patch(part[0] / kBlockRows, part[0] % kBlockRows, part.size(), out.from(position));
    });
  }

  /// `out` holds `count` values of the block, from the one at `first` on.
  void patch(uint64_t block, uint64_t first, uint64_t count, FixedSpan out) const {
    const RowRange own = patches_of(block);
    uint16_t positions[kBlockRows];
    uint64_t storage[kBlockRows];
    const FixedSpan values(reinterpret_cast<std::byte*>(storage), out.width);
    positions_->read_fixed(own, positions);
    patches_->read_fixed(own, values);
    for (uint64_t i = 0; i < own.size(); ++i) {
      if (positions[i] >= kBlockRows) reject("a patch is at position {} of a block of {}", positions[i], kBlockRows);
      if (positions[i] - first < count) {
        std::memcpy(out.from(positions[i] - first).data, values.from(i).data, out.width);
      }
    }
  }

  RowRange patches_of(uint64_t block) const {
    uint32_t starts[kMostLanes + 1];
    starts_->read_fixed(RowRange{block * lanes_, (block + 1) * lanes_ + 1}, starts);
    const RowRange own{starts[0], starts[lanes_]};
    if (!std::is_sorted(starts, starts + lanes_ + 1)) reject("the lanes of block {} do not ascend", block);
    if (own.end > patches_->size() || own.size() > kBlockRows) {
      reject("block {} claims the patches from {} to {} of {}", block, own.begin, own.end, patches_->size());
    }
    return own;
  }

  uint64_t lanes_;
  uint64_t offset_;
  ArrayPtr inner_;
  ArrayPtr starts_;
  ArrayPtr positions_;
  ArrayPtr patches_;
};

ArrayPtr parse_patched(const Node& node) {
  node.expect_type(node.type()->has_number(), "a number type");
  node.expect(0, 4);
  return std::make_shared<PatchedArray>(node);
}

}  // namespace

extern const Encoding kPatchedEncoding{"vortex.patched", parse_patched};

}  // namespace tailrace
