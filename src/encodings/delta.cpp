// Differences between neighbours, in blocks of 1,024 values that are transposed so that each lane sums by itself.
//   Children: a base for each lane of each block, the deltas, [validity].
#include "array/fixed_array.h"
#include "array/validity.h"
#include "encodings/node.h"
#include "kernels/fastlanes.h"

namespace tailrace {
namespace {

enum DeltaField : uint64_t {
  kDeltaCount = 1,        ///< Of the deltas, which fill whole blocks.
  kDeltaOffset = 2,       ///< The position of row 0 in the first block.
  kDeltaHasValidity = 3,  ///< Release 0.90 wrote a validity without setting this.
};

constexpr uint64_t lane_count(unsigned width) { return kBlockRows / (8 * width); }

/// A lane holds consecutive rows, as many as a value has bits.
template <class U>
void sum_lanes(const U* bases, const U* deltas, U* values) {
  for (size_t lane = 0; lane < lane_count(sizeof(U)); ++lane) {
    U* rows = values + 64 * (lane % 16) + 8 * kernels::kLaneOrder[lane / 16];
    U sum = bases[lane];
    for (size_t row = 0; row < 8 * sizeof(U); ++row) {
      sum += deltas[kernels::lane_row_start(row) + lane];
      rows[row] = sum;
    }
  }
}

class DeltaArray final : public FixedArray {
 public:
  DeltaArray(const Node& node, ArrayPtr validity)
      : FixedArray("fastlanes.delta", node.type(), node.size()),
        offset_(node.block_offset(kDeltaOffset)),
        validity_(std::move(validity)) {
    const uint64_t count = node.count(kDeltaCount);
    if (count != round_up(offset_ + size(), kBlockRows)) {
      node.reject("found {} deltas, expected the whole blocks that hold {}", count, offset_ + size());
    }
    const TypePtr plain = with_nullable(type(), false);
    bases_ = node.child(0, plain, count / kBlockRows * lane_count(type()->width()));
    deltas_ = node.child(1, plain, count);
  }

  Bitmap validity(const Selection& rows) const override { return read_validity(validity_, rows); }

 private:
  void read_range(RowRange rows, FixedSpan out) const override {
    visit_unsigned(out.width, [&]<class U>() {
      for_each_aligned_block(Selection(rows).plus(offset_), [&](const Selection& part, uint64_t position) {
        U values[kBlockRows];
        read_block(part[0] / kBlockRows, values);
        std::copy_n(values + part[0] % kBlockRows, part.size(), out.as<U>() + position);
      });
    });
  }

  template <class U>
  void read_block(uint64_t block, U* values) const {
    constexpr uint64_t kLanes = lane_count(sizeof(U));
    const RowRange slots{block * kBlockRows, (block + 1) * kBlockRows};
    if (const Bitmap valid = deltas_->validity(slots); valid.view().count_set() != valid.size()) {
      fail(ErrorCode::kUnsupported, "{}: nulls among the deltas are a draft form that cannot be read", encoding());
    }
    U bases[kLanes];
    U deltas[kBlockRows];
    bases_->read_fixed(RowRange{block * kLanes, (block + 1) * kLanes}, bases);
    deltas_->read_fixed(slots, deltas);
    sum_lanes(bases, deltas, values);
  }

  uint64_t offset_;
  ArrayPtr validity_;
  ArrayPtr bases_;
  ArrayPtr deltas_;
};

ArrayPtr parse_delta(const Node& node) {
  node.expect_type(node.type()->has_integer(), "an integer type");
  if (node.metadata().integer(kDeltaHasValidity) != 0) node.expect(0, 3);
  return std::make_shared<DeltaArray>(node, node.expect_with_validity(0, 2));
}

}  // namespace

extern const Encoding kDeltaEncoding{"fastlanes.delta", parse_delta};

}  // namespace tailrace
