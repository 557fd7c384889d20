// Small integers, each as that many set bits and then a clear one.
//   value  2    0  1
//   bits   110  0  10      One buffer: the bits.
#include "array/plain.h"
#include "encodings/node.h"

namespace tailrace {
namespace {

enum UnaryField : uint64_t { kUnarySum = 1, kUnaryBitOffset = 2 };

// No row can be found without reading those before it, and there are fewer rows than bits, so all are decoded at once.
ArrayPtr parse_unary(const Node& node) {
  node.expect_type(node.type()->has_integer(), "an integer type");
  node.expect(1, 0);
  const uint64_t offset = node.count(kUnaryBitOffset);
  const uint64_t bit_count = node.size() + node.count(kUnarySum);
  const Buffer bytes = node.buffer(0).all();
  if (bytes.size() < ceil_div(offset + bit_count, 8)) {
    node.reject("{} bytes cannot hold {} bits", bytes.size(), offset + bit_count);
  }
  const BitView bits(bytes.data(), offset, bit_count);
  if (bits.count_set() != node.count(kUnarySum) || (bit_count > 0 && bits[bit_count - 1])) {
    node.reject("the bits do not hold {} values that add up to {}", node.size(), node.count(kUnarySum));
  }

  const unsigned width = node.type()->width();
  const uint64_t greatest = low_bits(8 * width - is_signed_integer(node.type()->number));
  Vector<std::byte> values;
  values.reserve(node.size() * width);
  uint64_t start = 0;
  bits.for_each(false, [&](uint64_t end) {
    const uint64_t value = end - std::exchange(start, end + 1);
    if (value > greatest) node.reject("the value {} does not fit {}", value, node.type()->to_string());
    std::memcpy(values.extend(width), &value, width);
  });
  return fixed_array(node.type(), node.size(), values.finish(), width);
}

}  // namespace

extern const Encoding kUnaryEncoding{"vortex.unary", parse_unary};

}  // namespace tailrace
