// The encodings that store flat values uncompressed, much as Arrow does. Each may have a last child of validity.
#include "array/plain.h"
#include "encodings/serialize.h"
#include "encodings/varbin.h"
#include "kernels/integers.h"

namespace tailrace {
namespace {

enum BoolField : uint64_t { kBoolBitOffset = 1 };
enum DecimalField : uint64_t { kDecimalWidthLog2 = 1 };

const StoredBytes& sized_buffer(const Node& node, size_t index, uint64_t width) {
  const StoredBytes& buffer = node.buffer(index);
  if (buffer.size() != node.size() * width) {
    node.reject("expected {} bytes for {} rows, found {}", node.size() * width, node.size(), buffer.size());
  }
  return buffer;
}

ArrayPtr parse_null(const Node& node) {
  node.expect(0, 0);
  node.expect_type(node.type()->kind == Kind::kNull, "the null type");
  return null_array(node.type(), node.size());
}

// One buffer of bits, of which some may be skipped at the start.
ArrayPtr parse_bool(const Node& node) {
  node.expect_type(node.type()->kind == Kind::kBool, "bool");
  const uint64_t offset = node.metadata().integer(kBoolBitOffset);
  if (offset >= 8) node.reject("expected an offset below 8, found {}", offset);
  ArrayPtr validity = node.expect_with_validity(1, 0);
  return bool_array(node.type(), node.size(), node.buffer(0), offset, std::move(validity));
}

// One buffer with a byte for each row, which is true unless it is 0.
ArrayPtr parse_byte_bool(const Node& node) {
  node.expect_type(node.type()->kind == Kind::kBool, "bool");
  ArrayPtr validity = node.expect_with_validity(1, 0);
  Bitmap bits = Bitmap::uninitialized(sized_buffer(node, 0, 1).size());
  kernels::mark_in_range(node.buffer(0).all().data(), node.size(), 1, 1, UINT8_MAX - 1, bits.words());
  return bool_array(node.type(), node.size(), bits.finish(), 0, std::move(validity));
}

ArrayPtr parse_primitive(const Node& node) {
  node.expect_type(node.type()->has_number(), "a number type");
  ArrayPtr validity = node.expect_with_validity(1, 0);
  const unsigned width = node.type()->width();
  return fixed_array(node.type(), node.size(), sized_buffer(node, 0, width), width, std::move(validity));
}

// The metadata has the bytes of a value, which do not follow from the precision.
ArrayPtr parse_decimal(const Node& node) {
  node.expect_type(node.type()->kind == Kind::kDecimal, "a decimal type");
  const uint64_t exponent = node.metadata().integer(kDecimalWidthLog2);
  if (exponent > 5) node.reject("expected a value type up to 5, found {}", exponent);
  ArrayPtr validity = node.expect_with_validity(1, 0);
  return fixed_array(node.type(), node.size(), sized_buffer(node, 0, 1U << exponent), 1U << exponent,
                     std::move(validity));
}

// One buffer of bytes, and one child of offsets.
ArrayPtr parse_varbin(const Node& node) {
  node.expect_type(node.type()->shape() == Shape::kBytes, "string or binary");
  ArrayPtr validity = node.expect_with_validity(1, 1);
  return offset_strings_array(node.type(), node.child(0, node.integer_type(kVarBinOffsetType), node.size() + 1),
                              node.buffer(0), std::move(validity));
}

// Any number of data buffers, and then the views.
ArrayPtr parse_varbinview(const Node& node) {
  node.expect_type(node.type()->shape() == Shape::kBytes, "string or binary");
  ArrayPtr validity = node.expect_with_validity(std::max<size_t>(1, node.buffer_count()), 0);
  const std::vector<StoredBytes>& buffers = node.stored().buffers;
  return view_strings_array(node.type(), node.size(), sized_buffer(node, buffers.size() - 1, sizeof(StringView)),
                            {buffers.begin(), buffers.end() - 1}, std::move(validity));
}

}  // namespace

extern const Encoding kNullEncoding{"vortex.null", parse_null};
extern const Encoding kBoolEncoding{"vortex.bool", parse_bool};
extern const Encoding kByteBoolEncoding{"vortex.bytebool", parse_byte_bool};
extern const Encoding kPrimitiveEncoding{"vortex.primitive", parse_primitive};
extern const Encoding kDecimalEncoding{"vortex.decimal", parse_decimal};
extern const Encoding kVarBinEncoding{"vortex.varbin", parse_varbin};
extern const Encoding kVarBinViewEncoding{"vortex.varbinview", parse_varbinview};

StoredNode store_null() { return {kNullEncoding.id}; }

StoredNode store_bool(Buffer bits, StoredValidity validity) {
  return NodeWriter(kBoolEncoding.id).buffer(std::move(bits)).child(std::move(validity)).finish();
}

StoredNode store_primitive(Buffer values, unsigned width, StoredValidity validity) {
  return NodeWriter(kPrimitiveEncoding.id).buffer(std::move(values), width).child(std::move(validity)).finish();
}

StoredNode store_decimal(Buffer values, unsigned width, StoredValidity validity) {
  NodeWriter node(kDecimalEncoding.id, ProtoWriter().integer(kDecimalWidthLog2, std::countr_zero(width)).finish());
  return node.buffer(std::move(values), std::min(width, 16U)).child(std::move(validity)).finish();
}

StoredNode store_varbin(Buffer bytes, StoredIntegers offsets, StoredValidity validity) {
  NodeWriter node(kVarBinEncoding.id, ProtoWriter().integer(kVarBinOffsetType, offsets.type_code()).finish());
  return node.buffer(std::move(bytes)).child(std::move(offsets.node)).child(std::move(validity)).finish();
}

StoredNode store_varbinview(std::vector<Buffer> data, Buffer views, StoredValidity validity) {
  NodeWriter node(kVarBinViewEncoding.id);
  for (Buffer& buffer : data) node.buffer(std::move(buffer));
  return node.buffer(std::move(views), sizeof(StringView)).child(std::move(validity)).finish();
}

}  // namespace tailrace
