// Integers as their distance from a reference value, of which each block of 1,024 has its own.
//   Children: the distances, the references.
#include "array/fixed_array.h"
#include "encodings/node.h"
#include "kernels/integers.h"

namespace tailrace {
namespace {

enum ReferenceV2Field : uint64_t {
  kReferenceV2Offset = 1,  ///< The position of row 0 in the first block.
};

class BlockReferenceArray final : public RowwiseArray {
 public:
  explicit BlockReferenceArray(const Node& node)
      : RowwiseArray("fastlanes.for.v2", node.type(), node.child(0, node.type(), node.size())),
        offset_(node.block_offset(kReferenceV2Offset)),
        references_(node.child(1, with_nullable(type(), false), ceil_div(offset_ + size(), kBlockRows))) {}

 private:
  void read_block(const Selection& rows, FixedSpan out) const override {
    child().read_fixed(rows, out);
    for (uint64_t done = 0; done < rows.size();) {
      const uint64_t block = (rows[done] + offset_) / kBlockRows;
      const uint64_t end = rows.rank((block + 1) * kBlockRows - offset_);
      uint64_t reference = 0;
      read_resized(*references_, RowRange{block, block + 1}, &reference);
      kernels::add_constant(out.from(done).data, end - done, out.width, reference);
      done = end;
    }
  }

  uint64_t offset_;
  ArrayPtr references_;
};

ArrayPtr parse_frame_of_reference_v2(const Node& node) {
  node.expect_type(node.type()->has_integer(), "an integer type");
  node.expect(0, 2);
  return std::make_shared<BlockReferenceArray>(node);
}

}  // namespace

extern const Encoding kFrameOfReferenceV2Encoding{"fastlanes.for.v2", parse_frame_of_reference_v2};

}  // namespace tailrace
