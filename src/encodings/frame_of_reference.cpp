// Integers as their distances from one reference value, in wrapping arithmetic.
//   The metadata is that value, as a scalar. One child of the same type.
#include "array/fixed_array.h"
#include "encodings/scalar.h"
#include "encodings/serialize.h"
#include "kernels/integers.h"

namespace tailrace {
namespace {

class FrameOfReferenceArray final : public RowwiseArray {
 public:
  FrameOfReferenceArray(ArrayPtr distances, const TypePtr& type, uint64_t reference)
      : RowwiseArray("fastlanes.for", type, std::move(distances)), reference_(reference) {}

 private:
  void read_block(const Selection& rows, FixedSpan out) const override {
    child().read_fixed(rows, out);
    kernels::add_constant(out.data, rows.size(), out.width, reference_);
  }

  uint64_t reference_;
};

ArrayPtr parse_frame_of_reference(const Node& node) {
  node.expect_type(node.type()->has_integer(), "an integer type");
  node.expect(0, 1);
  const Int128 reference = parse_integer_scalar(node.metadata().span());
  if (!node.wraps() && !holds(node.type()->number, reference)) {
    node.reject("the reference is no {}", name_of(node.type()->number));
  }
  // Old releases gave the child the unsigned twin of a signed type, and so wrote unsigned scalars in it.
  return std::make_shared<FrameOfReferenceArray>(node.wrapping().child(0, node.type(), node.size()), node.type(),
                                                 reference);
}

}  // namespace

extern const Encoding kFrameOfReferenceEncoding{"fastlanes.for", parse_frame_of_reference};

StoredNode store_frame_of_reference(std::string reference_scalar, StoredNode encoded) {
  return NodeWriter(kFrameOfReferenceEncoding.id, std::move(reference_scalar)).child(std::move(encoded)).finish();
}

}  // namespace tailrace
