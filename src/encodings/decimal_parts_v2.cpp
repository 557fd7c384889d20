// Decimals of any width, cut into a signed integer and up to three unsigned words of 64 bits below it.
//   Children: the parts, highest first.
#include "array/decimals.h"
#include "array/fixed_array.h"
#include "base/int256.h"
#include "encodings/node.h"

namespace tailrace {
namespace {

enum DecimalPartsV2Field : uint64_t { kDecimalPartsV2HighestType = 1, kDecimalPartsV2LowerTypes = 2 };

constexpr size_t kMostLowerParts = 3;

class WideDecimalParts final : public RowwiseArray {
 public:
  WideDecimalParts(TypePtr type, ArrayPtr highest, std::vector<ArrayPtr> lower)
      : RowwiseArray("vortex.decimal_byte_parts.v2", std::move(type), std::move(highest)), lower_(std::move(lower)) {}

 private:
  void read_block(const Selection& rows, FixedSpan out) const override {
    Vector<Int256> values(rows.size());
    int64_t part[kBlockRows];
    const auto read_word = [&](const Array& words, size_t word) {
      read_resized(words, rows, part);
      for (uint64_t i = 0; i < rows.size(); ++i) {
        if (word == lower_.size()) values[i] = Int256(part[i] < 0 ? -1 : 0);
        values[i].words[word] = part[i];
      }
    };
    read_word(child(), lower_.size());
    for (size_t i = 0; i < lower_.size(); ++i) read_word(*lower_[i], lower_.size() - 1 - i);
    copy_decimals(*this, rows, values.bytes().data(), sizeof(Int256), out);
  }

  std::vector<ArrayPtr> lower_;
};

ArrayPtr parse_decimal_parts_v2(const Node& node) {
  node.expect_type(node.type()->kind == Kind::kDecimal, "a decimal type");
  const TypePtr highest = node.integer_type(kDecimalPartsV2HighestType, node.type()->nullable);
  if (!is_signed_integer(highest->number)) node.reject("the highest part is {}, not signed", highest->to_string());
  const std::vector<uint64_t> types = node.metadata().integers(kDecimalPartsV2LowerTypes);
  if (types.size() > kMostLowerParts) {
    node.reject("found {} lower parts, expected at most {}", types.size(), kMostLowerParts);
  }
  node.expect(0, 1 + types.size());
  std::vector<ArrayPtr> lower;
  for (const uint64_t type : types) {
    if (type > static_cast<uint64_t>(NumberType::kU64)) {
      node.reject("a lower part has type {}, which is not unsigned", type);
    }
    lower.push_back(node.child(1 + lower.size(), number_type(static_cast<NumberType>(type)), node.size()));
  }
  return std::make_shared<WideDecimalParts>(node.type(), node.child(0, highest, node.size()), std::move(lower));
}

}  // namespace

extern const Encoding kDecimalPartsV2Encoding{"vortex.decimal_byte_parts.v2", parse_decimal_parts_v2};

}  // namespace tailrace
