// Folds signed integers onto unsigned ones, so that small magnitudes pack into few bits.
//   value   0  -1   1  -2      One child: unsigned, of the same width.
//   stored  0   1   2   3
#include "array/fixed_array.h"
#include "encodings/serialize.h"
#include "kernels/integers.h"

namespace tailrace {
namespace {

class ZigZagArray final : public RowwiseArray {
 public:
  using RowwiseArray::RowwiseArray;

 private:
  void read_block(const Selection& rows, FixedSpan out) const override {
    child().read_fixed(rows, out);
    kernels::unfold_zigzag(out.data, rows.size(), out.width);
  }
};

ArrayPtr parse_zigzag(const Node& node) {
  const Type& type = *node.type();
  node.expect_type(type.has_integer() && is_signed_integer(type.number), "a signed integer type");
  node.expect(0, 1);
  ArrayPtr folded = node.child(0, number_type(unsigned_type(type.width()), type.nullable), node.size());
  return std::make_shared<ZigZagArray>("vortex.zigzag", node.type(), std::move(folded));
}

}  // namespace

extern const Encoding kZigZagEncoding{"vortex.zigzag", parse_zigzag};

StoredNode store_zigzag(StoredNode encoded) {
  return NodeWriter(kZigZagEncoding.id).child(std::move(encoded)).finish();
}

}  // namespace tailrace
