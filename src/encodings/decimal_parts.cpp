// Decimals whose unscaled values fit 64 bits, as integers that can be compressed further.
//   Metadata: 1 the type of the integers, which is signed; 2 a count of lower parts, which is 0. One child.
#include "array/decimals.h"
#include "array/fixed_array.h"
#include "array/value_test.h"
#include "encodings/serialize.h"

namespace tailrace {
namespace {

class DecimalPartsArray final : public RowwiseArray {
 public:
  using RowwiseArray::RowwiseArray;

  /// A range is one of unscaled values, so the narrow integers can answer without being widened.
  Bitmap test(const ValueTest& test, const Selection& rows) const override {
    return test.as_range() ? child().test(test, rows) : Array::test(test, rows);
  }

 private:
  void read_block(const Selection& rows, FixedSpan out) const override {
    alignas(64) std::byte unscaled[kBlockRows * sizeof(int64_t)];
    const unsigned width = child().type()->width();
    child().read_fixed(rows, {unscaled, width});
    copy_decimals(*this, rows, unscaled, width, out);
  }
};

ArrayPtr parse_decimal_parts(const Node& node) {
  node.expect_type(node.type()->kind == Kind::kDecimal, "a decimal type");
  node.expect(0, 1);
  const TypePtr unscaled = node.integer_type(1, node.type()->nullable);
  if (is_unsigned(unscaled->number)) node.reject("expected signed parts, found {}", unscaled->to_string());
  if (node.metadata().integer(2) != 0) node.reject("expected no lower parts, found {}", node.metadata().integer(2));
  return std::make_shared<DecimalPartsArray>("vortex.decimal_byte_parts", node.type(),
                                             node.child(0, unscaled, node.size()));
}

}  // namespace

extern const Encoding kDecimalPartsEncoding{"vortex.decimal_byte_parts", parse_decimal_parts};

StoredNode store_decimal_parts(StoredIntegers unscaled) {
  NodeWriter node(kDecimalPartsEncoding.id, ProtoWriter().integer(1, unscaled.type_code()).finish());
  return node.child(std::move(unscaled.node)).finish();
}

}  // namespace tailrace
