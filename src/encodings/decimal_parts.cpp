// Decimals whose unscaled values fit 64 bits, as integers that can be compressed further.
//   One child: the integers.
#include "array/decimals.h"
#include "array/fixed_array.h"
#include "array/value_test.h"
#include "encodings/serialize.h"

namespace tailrace {
namespace {

enum DecimalPartsField : uint64_t {
  kDecimalPartsIntegerType = 1,  ///< Signed.
  kDecimalPartsLowerCount = 2,   ///< How many parts lie below that integer: always 0.
};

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
  const TypePtr unscaled = node.integer_type(kDecimalPartsIntegerType, node.type()->nullable);
  if (is_unsigned(unscaled->number)) node.reject("expected signed parts, found {}", unscaled->to_string());
  const uint64_t lower_parts = node.metadata().integer(kDecimalPartsLowerCount);
  if (lower_parts != 0) node.reject("expected no lower parts, found {}", lower_parts);
  return std::make_shared<DecimalPartsArray>("vortex.decimal_byte_parts", node.type(),
                                             node.child(0, unscaled, node.size()));
}

}  // namespace

extern const Encoding kDecimalPartsEncoding{"vortex.decimal_byte_parts", parse_decimal_parts};

StoredNode store_decimal_parts(StoredIntegers unscaled) {
  NodeWriter node(kDecimalPartsEncoding.id,
                  ProtoWriter().integer(kDecimalPartsIntegerType, unscaled.type_code()).finish());
  return node.child(std::move(unscaled.node)).finish();
}

}  // namespace tailrace
