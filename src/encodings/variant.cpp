// Variants, of which some values may be shredded into a typed child. They are read whole, with those put back.
#include "array/operators.h"
#include "array/plain.h"
#include "encodings/proto_type.h"
#include "encodings/serialize.h"
#include "encodings/shredding.h"

namespace tailrace {
namespace {

enum ParquetVariantField : uint64_t {
  kParquetVariantHasValue = 1,
  kParquetVariantTypedValueType = 2,  ///< Absent if there is no `typed_value`.
  kParquetVariantNullableValue = 3,
};
enum VariantField : uint64_t {
  kVariantShreddedType = 1,  ///< Absent if there is no shredded child.
};

// Children: [validity], metadata, [value], [typed_value].
ArrayPtr parse_parquet_variant(const Node& node) {
  node.expect_type(node.type()->kind == Kind::kVariant, "a variant type");
  const bool has_value = node.metadata().integer(kParquetVariantHasValue) != 0;
  const std::optional<ByteSpan> typed_type = node.metadata().optional_bytes(kParquetVariantTypedValueType);
  if (!has_value && !typed_type) node.reject("there is neither a value nor a typed value");
  const size_t parts = has_value && typed_type ? 3 : 2;
  size_t next = node.child_count() == parts + 1 ? 1 : 0;
  node.expect(0, next + parts);

  const ArrayPtr validity = next == 1 ? node.validity_child(0) : nullptr;
  const ArrayPtr metadata = node.child(next++, binary_type(), node.size());
  ArrayPtr value =
      has_value
          ? node.child(next++, binary_type(node.metadata().integer(kParquetVariantNullableValue) != 0), node.size())
          : null_array(binary_type(true), node.size());
  if (typed_type) {
    const ArrayPtr typed = node.child(next, parse_proto_type(*typed_type), node.size());
    value = unshredded_values(metadata, value, typed, Shredding::kWrapped);
  }
  return struct_array(node.type(), node.size(), {metadata, value}, validity);
}

// Children: the variants, [shredded].
ArrayPtr parse_variant(const Node& node) {
  node.expect_type(node.type()->kind == Kind::kVariant, "a variant type");
  const std::optional<ByteSpan> shredded_type = node.metadata().optional_bytes(kVariantShreddedType);
  node.expect(0, shredded_type ? 2 : 1);
  ArrayPtr core = node.child(0, node.type(), node.size());
  if (!shredded_type) return core;
  const ArrayPtr shredded = node.child(1, parse_proto_type(*shredded_type), node.size());
  const ArrayPtr metadata = core->field(0);
  const ArrayPtr value = unshredded_values(metadata, core->field(1), shredded, Shredding::kBare);
  return struct_array(node.type(), node.size(), {metadata, value}, validity_of(core));
}

}  // namespace

extern const Encoding kParquetVariantEncoding{"vortex.parquet.variant", parse_parquet_variant};
extern const Encoding kVariantEncoding{"vortex.variant", parse_variant};

StoredNode store_variant(std::vector<StoredNode> fields, StoredValidity validity) {
  NodeWriter node(kParquetVariantEncoding.id,
                  ProtoWriter().integer(kParquetVariantHasValue, 1).integer(kParquetVariantNullableValue, 1).finish());
  return node.child(std::move(validity)).child(std::move(fields[0])).child(std::move(fields[1])).finish();
}

}  // namespace tailrace
