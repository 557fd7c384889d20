// The encodings, for values of any type, that are stored forms of the lazy operators.
#include "array/operators.h"

#include "encodings/scalar.h"
#include "encodings/serialize.h"

namespace tailrace {
namespace {

enum DictField : uint64_t {
  kDictValueCount = 1,
  kDictCodeType = 2,
  kDictNullableCodes = 3,  ///< If absent, the codes are nullable if the type is.
};

enum RunEndField : uint64_t {
  kRunEndEndType = 1,
  kRunEndRunCount = 2,
  kRunEndOffset = 3,  ///< The rows to skip.
};

// Children: offsets, from 0 to the row count; then the chunks that they delimit.
ArrayPtr parse_chunked(const Node& node) {
  node.expect(0, std::max<size_t>(1, node.child_count()));
  Vector<uint64_t> offsets(node.child_count());
  read_indices(*node.child(0, number_type(NumberType::kU64), offsets.size()), RowRange{0, offsets.size()},
               offsets.data());
  if (offsets[0] != 0 || offsets.back() != node.size() || !std::ranges::is_sorted(offsets)) {
    node.reject("the offsets should ascend from 0 to {}", node.size());
  }
  std::vector<ArrayPtr> chunks;
  for (size_t i = 1; i < offsets.size(); ++i) chunks.push_back(node.child(i, node.type(), offsets[i] - offsets[i - 1]));
  return concatenate(node.type(), std::move(chunks));
}

// One buffer: the scalar.
ArrayPtr parse_constant(const Node& node) {
  node.expect(1, 0);
  return parse_repeated_scalar(node);
}

// Children: values without nulls, [validity].
ArrayPtr parse_masked(const Node& node) {
  node.expect_type(node.type()->nullable, "a nullable type");
  ArrayPtr validity = node.expect_with_validity(0, 1);
  ArrayPtr values = node.child(0, with_nullable(node.type(), false), node.size());
  return validity ? mask(std::move(values), std::move(validity)) : reinterpret(std::move(values), node.type());
}

// Children: codes, values.
ArrayPtr parse_dict(const Node& node) {
  node.expect(0, 2);
  const bool nullable_codes = node.metadata().optional_integer(kDictNullableCodes).value_or(node.type()->nullable) != 0;
  ArrayPtr codes = node.child(0, node.integer_type(kDictCodeType, nullable_codes), node.size());
  const uint64_t value_count = node.count(kDictValueCount);
  if (value_count > UINT32_MAX) node.reject("expected under 2^32 values, found {}", value_count);
  return dictionary_array(node.type(), std::move(codes), dictionary_values(node.child(1, node.type(), value_count)));
}

// Children: ends, values.
ArrayPtr parse_run_end(const Node& node) {
  node.expect(0, 2);
  const uint64_t runs = node.count(kRunEndRunCount);
  const uint64_t offset = node.count(kRunEndOffset);
  if (runs == 0 && node.size() + offset != 0) node.reject("found no runs for {} rows", node.size() + offset);
  ArrayPtr ends = node.child(0, node.integer_type(kRunEndEndType), runs);
  return run_end_array(node.type(), node.size(), offset, std::move(ends), node.child(1, node.type(), runs));
}

}  // namespace

extern const Encoding kChunkedEncoding{"vortex.chunked", parse_chunked};
extern const Encoding kConstantEncoding{"vortex.constant", parse_constant};
extern const Encoding kMaskedEncoding{"vortex.masked", parse_masked};
extern const Encoding kDictEncoding{"vortex.dict", parse_dict};
extern const Encoding kRunEndEncoding{"vortex.runend", parse_run_end};

StoredNode store_chunked(Buffer offsets, std::vector<StoredNode> chunks) {
  chunks.insert(chunks.begin(), store_primitive(std::move(offsets), sizeof(uint64_t)));
  return {.id = kChunkedEncoding.id, .children = std::move(chunks)};
}

StoredNode store_constant(std::string_view scalar) {
  return NodeWriter(kConstantEncoding.id).buffer(Buffer::copy_of(bytes_of(scalar))).finish();
}

StoredNode store_dict(StoredIntegers codes, bool nullable_codes, StoredNode values, uint64_t value_count) {
  ProtoWriter metadata;
  metadata.integer(kDictValueCount, value_count)
      .integer(kDictCodeType, codes.type_code())
      .present_integer(kDictNullableCodes, nullable_codes);
  return NodeWriter(kDictEncoding.id, metadata.finish()).child(std::move(codes.node)).child(std::move(values)).finish();
}

StoredNode store_run_end(StoredIntegers ends, StoredNode values, uint64_t run_count) {
  NodeWriter node(kRunEndEncoding.id,
                  ProtoWriter().integer(kRunEndEndType, ends.type_code()).integer(kRunEndRunCount, run_count).finish());
  return node.child(std::move(ends.node)).child(std::move(values)).finish();
}

}  // namespace tailrace
