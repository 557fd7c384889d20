// The encodings that hold the parts of a nested value as children.
#include "array/plain.h"
#include "encodings/serialize.h"

namespace tailrace {
namespace {

/// Of lists and of list views. Only the views have sizes.
enum ListField : uint64_t { kListElementCount = 1, kListOffsetType = 2, kListSizeType = 3 };

// Children: the validity, if there is one, comes first; then the fields.
ArrayPtr parse_struct(const Node& node) {
  node.expect_type(node.type()->shape() == Shape::kStruct, "a struct type");
  const std::vector<Field>& fields = node.type()->fields;
  const size_t first = node.child_count() == fields.size() + 1 ? 1 : 0;
  node.expect(0, first + fields.size());
  std::vector<ArrayPtr> arrays;
  arrays.reserve(fields.size());
  for (const Field& field : fields) arrays.push_back(node.child(first + arrays.size(), field.type, node.size()));
  return struct_array(node.type(), node.size(), std::move(arrays), first == 1 ? node.validity_child(0) : nullptr);
}

// Children: elements, offsets, [validity].
ArrayPtr parse_list(const Node& node) {
  node.expect_type(node.type()->shape() == Shape::kList, "a list type");
  ArrayPtr validity = node.expect_with_validity(0, 2);
  ArrayPtr elements = node.child(0, node.type()->element().type, node.count(kListElementCount));
  return list_array(node.type(), node.child(1, node.integer_type(kListOffsetType), node.size() + 1),
                    std::move(elements), std::move(validity));
}

// Children: elements, offsets, sizes, [validity].
ArrayPtr parse_list_view(const Node& node) {
  node.expect_type(node.type()->shape() == Shape::kList, "a list type");
  ArrayPtr validity = node.expect_with_validity(0, 3);
  ArrayPtr elements = node.child(0, node.type()->element().type, node.count(kListElementCount));
  ArrayPtr offsets = node.child(1, node.integer_type(kListOffsetType), node.size());
  return list_view_array(node.type(), std::move(offsets), node.child(2, node.integer_type(kListSizeType), node.size()),
                         std::move(elements), std::move(validity));
}

// Children: elements, which null rows have too; [validity].
ArrayPtr parse_fixed_list(const Node& node) {
  const Type& type = *node.type();
  node.expect_type(type.shape() == Shape::kFixedList, "a fixed-size list type");
  ArrayPtr validity = node.expect_with_validity(0, 1);
  ArrayPtr elements = node.child(0, type.element().type, saturating_multiply(node.size(), type.fixed_size));
  return fixed_list_array(node.type(), node.size(), std::move(elements), std::move(validity));
}

// One child: list views of structs of a key and a value, which is also how a map is held here.
ArrayPtr parse_map(const Node& node) {
  node.expect_type(node.type()->kind == Kind::kMap, "a map type");
  node.expect(0, 1);
  return node.child(0, node.type(), node.size());
}

// One child: the storage. Encodings look only at how a type is stored, so the child takes the extension's own type.
ArrayPtr parse_extension(const Node& node) {
  node.expect(0, 1);
  return node.child(0, node.type(), node.size());
}

}  // namespace

extern const Encoding kStructEncoding{"vortex.struct", parse_struct};
extern const Encoding kListEncoding{"vortex.list", parse_list};
extern const Encoding kListViewEncoding{"vortex.listview", parse_list_view};
extern const Encoding kFixedListEncoding{"vortex.fixed_size_list", parse_fixed_list};
extern const Encoding kMapEncoding{"vortex.map", parse_map};
extern const Encoding kExtensionEncoding{"vortex.ext", parse_extension};

StoredNode store_struct(std::vector<StoredNode> fields, StoredValidity validity) {
  if (validity) fields.insert(fields.begin(), std::move(*validity));
  return {.id = kStructEncoding.id, .children = std::move(fields)};
}

StoredNode store_list(StoredNode elements, uint64_t element_count, StoredIntegers offsets, StoredValidity validity) {
  ProtoWriter metadata;
  metadata.integer(kListElementCount, element_count).integer(kListOffsetType, offsets.type_code());
  NodeWriter node(kListEncoding.id, metadata.finish());
  return node.child(std::move(elements)).child(std::move(offsets.node)).child(std::move(validity)).finish();
}

StoredNode store_list_view(StoredNode elements, uint64_t element_count, StoredIntegers offsets, StoredIntegers sizes,
                           StoredValidity validity) {
  ProtoWriter metadata;
  metadata.integer(kListElementCount, element_count)
      .integer(kListOffsetType, offsets.type_code())
      .integer(kListSizeType, sizes.type_code());
  NodeWriter node(kListViewEncoding.id, metadata.finish());
  node.child(std::move(elements)).child(std::move(offsets.node)).child(std::move(sizes.node));
  return node.child(std::move(validity)).finish();
}

StoredNode store_fixed_list(StoredNode elements, StoredValidity validity) {
  return NodeWriter(kFixedListEncoding.id).child(std::move(elements)).child(std::move(validity)).finish();
}

StoredNode store_map(StoredNode list_view) { return NodeWriter(kMapEncoding.id).child(std::move(list_view)).finish(); }

StoredNode store_extension(StoredNode storage) {
  return NodeWriter(kExtensionEncoding.id).child(std::move(storage)).finish();
}

}  // namespace tailrace
