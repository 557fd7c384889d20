// Integers that are held in a narrower type. One child: the integers.
#include "array/fixed_array.h"
#include "encodings/node.h"

namespace tailrace {
namespace {

enum WidenField : uint64_t { kWidenNarrowType = 1 };

class WidenedArray final : public RowwiseArray {
 public:
  WidenedArray(TypePtr type, ArrayPtr narrow) : RowwiseArray("vortex.widen", std::move(type), std::move(narrow)) {}

 private:
  void read_block(const Selection& rows, FixedSpan out) const override { read_resized(child(), rows, out); }
};

bool holds_all_of(NumberType wide, NumberType narrow) {
  if (is_unsigned(wide) == is_unsigned(narrow)) return width_of(wide) >= width_of(narrow);
  return is_unsigned(narrow) && width_of(wide) > width_of(narrow);
}

ArrayPtr parse_widen(const Node& node) {
  node.expect_type(node.type()->has_integer(), "an integer type");
  node.expect(0, 1);
  if (!node.metadata().optional_integer(kWidenNarrowType)) node.reject("the child's type is missing");
  const TypePtr narrow = node.integer_type(kWidenNarrowType, node.type()->nullable);
  if (!holds_all_of(node.type()->number, narrow->number)) {
    node.reject("{} cannot be widened to {}", narrow->to_string(), node.type()->to_string());
  }
  return std::make_shared<WidenedArray>(node.type(), node.child(0, narrow, node.size()));
}

}  // namespace

extern const Encoding kWidenEncoding{"vortex.widen", parse_widen};

}  // namespace tailrace
