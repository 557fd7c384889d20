#include "parquet/read/schema.h"

#include <unordered_set>

#include "arrow/ipc_schema.h"
#include "base/error.h"
#include "base/limits.h"
#include "codecs/base64.h"
#include "kernels/utf8.h"
#include "parquet/read/footer.h"
#include "parquet/read/leaf_field.h"
#include "types/parquet_keys.h"

namespace tailrace::parquet::read {
namespace {

uint32_t stored_width(const SchemaElement& element) {
  switch (*element.physical) {
    case Physical::kInt32:
    case Physical::kFloat: return 4;
    case Physical::kInt64:
    case Physical::kDouble: return 8;
    case Physical::kInt96: return 12;
    case Physical::kFixed: return element.fixed_width;
    default: return 0;
  }
}

/// An annotation that has been passed over may still have decided the order.
bool has_order_of_type(const Annotation& annotation, const Type& type) {
  switch (annotation.logical) {
    case Logical::kGeometry:
    case Logical::kGeography: return false;
    case Logical::kInteger: return annotation.is_signed || is_unsigned(type.number);
    default: return is_defined(annotation.logical);
  }
}

/// The field at `index` among the `count` of `parent`, if that has as many.
const Field* original_child(const Field* parent, size_t index, size_t count) {
  if (parent == nullptr || parent->type->fields.size() != count) return nullptr;
  return &parent->type->fields[index];
}

std::vector<Field> fields_of(const std::vector<Node>& nodes) {
  std::vector<Field> fields;
  fields.reserve(nodes.size());
  for (const Node& node : nodes) fields.push_back(node.field);
  return fields;
}

/// Whether the fields are `metadata`, and `value`, `typed_value` or both.
bool are_variant_parts(const std::vector<Node>& parts) {
  const auto count = [&](std::string_view name, bool is_binary) {
    return std::ranges::count_if(parts, [&](const Node& part) {
      return part.field.name == name && (!is_binary || part.field.type->kind == Kind::kBinary);
    });
  };
  const auto values =
      std::min<ptrdiff_t>(count("value", true), 1) + std::min<ptrdiff_t>(count("typed_value", false), 1);
  return count("metadata", true) == 1 && values > 0 && std::ssize(parts) == 1 + values;
}

class TreeBuilder {
 public:
  TreeBuilder(std::span<const SchemaElement> elements, const Int96Units& int96) : elements_(elements), int96_(int96) {}

  Schema build(const Field* original) {
    const SchemaElement& root = take();
    Node node;
    for (uint32_t i = 0; i < root.children; ++i) {
      const std::string name(checked_name(peek()));
      const TreePosition position{
          .name = name, .original = original_child(original, i, root.children), .chosen = chosen_for(name)};
      node.children.push_back(at_column(name, [&] { return add_field(position); }));
    }
    if (!elements_.empty()) fail_corrupt("{} fields of the schema belong to no group", elements_.size());
    node.field = make_schema(fields_of(node.children));
    node.leaf_count = leaves_.size();
    return {std::move(node), std::move(leaves_)};
  }

 private:
  /// What a node inherits from those above it.
  struct TreePosition {
    std::string name;
    unsigned nesting = 0;
    uint8_t definition = 0;
    std::vector<uint8_t> element_definitions;
    const Field* original = nullptr;  ///< Its counterpart in the Arrow schema.
    const Type* chosen = nullptr;     ///< Its counterpart in the type that the user has asked for.
    bool is_map_key = false;

    /// Of the field at `index` among the `count` of a struct, or of a list's element if `field_name` is null.
    TreePosition child(size_t index, size_t count, const std::string_view* field_name) const {
      TreePosition inner{name, nesting + 1, definition, element_definitions, original_child(original, index, count)};
      if (field_name != nullptr) inner.name.append(".").append(*field_name);
      if (chosen != nullptr && chosen->fields.size() == count) inner.chosen = chosen->fields[index].type.get();
      return inner;
    }

    TreePosition element() const {
      TreePosition inner = child(0, 1, nullptr);
      inner.element_definitions.push_back(++inner.definition);
      return inner;
    }
  };

  const SchemaElement& peek() const {
    if (elements_.empty()) fail_corrupt("the schema ends before the last field of a group");
    return elements_.front();
  }

  const SchemaElement& take() {
    const SchemaElement& next = peek();
    elements_ = elements_.subspan(1);
    return next;
  }

  static std::string_view checked_name(const SchemaElement& element) {
    if (!kernels::is_utf8(element.name)) fail_corrupt("the name of a field is not UTF-8");
    return element.name;
  }

  const Type* chosen_for(const std::string& column) const {
    const auto found = std::ranges::find(int96_.chosen, column, &std::pair<std::string, TypePtr>::first);
    return found == int96_.chosen.end() ? nullptr : found->second.get();
  }

  /// Takes the next element with all that lies within it. One that is repeated, with no LIST around it, is a list.
  Node add_field(TreePosition position) {
    const SchemaElement& element = take();
    if (element.repetition != Repetition::kRepeated) {
      const bool is_optional = element.repetition == Repetition::kOptional;
      position.definition += is_optional;
      // Older writers declare a map's keys optional. A null among them is an error when it is read.
      return add_content(element, position, is_optional && !position.is_map_key);
    }
    Node list = start(element, position);
    list.children.push_back(add_content(element, position.element(), false));
    list.field.type = list_type(list.children[0].field);
    return finish(std::move(list), element, position);
  }

  /// The node for an element that has been taken, whatever its repetition.
  Node add_content(const SchemaElement& element, const TreePosition& position, bool nullable) {
    Node node = start(element, position);
    const Logical logical = element.annotation.logical;
    const bool wraps_repeated = element.children == 1 && peek().repetition == Repetition::kRepeated;
    if (element.physical) {
      add_leaf(element, position, nullable, node.field);
    } else if (wraps_repeated && logical == Logical::kMap && peek().children == 2) {
      add_map(position, nullable, node);
    } else if (wraps_repeated && (logical == Logical::kList || logical == Logical::kMap)) {
      add_list(element, position, nullable, node);  // A map without values is the list of its keys.
    } else {
      add_struct(element, position, nullable, node);
    }
    node = finish(std::move(node), element, position);
    if (element.physical) {
      leaves_.back().type = node.field.type;
      leaves_.back().is_declared_dictionary = node.field.form.dictionary.has_value();
    }
    return node;
  }

  Node start(const SchemaElement& element, const TreePosition& position) {
    // The table is a level, and so are the bytes of a fixed-size binary.
    if (position.nesting + (element.physical == Physical::kFixed ? 2 : 1) > limits::kTypeDepth) {
      fail(ErrorCode::kLimit, "it is nested deeper than the limit of {} levels", limits::kTypeDepth);
    }
    if (++field_count_ > limits::kFields) {
      fail(ErrorCode::kLimit, "the schema has more than the limit of {} fields", limits::kFields);
    }
    return {.field = {.name = std::string(checked_name(element))},
            .depth = static_cast<uint8_t>(position.element_definitions.size()),
            .definition = position.definition,
            .first_leaf = static_cast<uint32_t>(leaves_.size())};
  }

  Node finish(Node node, const SchemaElement& element, const TreePosition& position) const {
    node.leaf_count = leaves_.size() - node.first_leaf;
    for (const Node& child : node.children) {
      if (child.field.type->kind == Kind::kUnsupported) node.field.type = child.field.type;
    }
    if (element.field_id && *element.field_id >= 0) {
      node.field.metadata.emplace_back(kFieldIdKey, std::to_string(*element.field_id));
    }
    if (position.original != nullptr) restore_from_arrow(*position.original, node.field);
    return node;
  }

  void add_leaf(const SchemaElement& element, const TreePosition& position, bool nullable, Field& field) {
    Field typed = leaf_field(element, nullable);
    field.type = std::move(typed.type);
    field.metadata = std::move(typed.metadata);
    Leaf leaf{.name = position.name,
              .physical = *element.physical,
              .width = stored_width(element),
              .max_definition = position.definition,
              .element_definitions = position.element_definitions,
              .is_top_level = position.nesting == 0,
              .has_order_of_type = has_order_of_type(element.annotation, *field.type)};
    if (leaf.physical == Physical::kInt96 && field.type->kind == Kind::kTimestamp) {
      leaf.drops_digits = position.chosen != nullptr && position.chosen->kind == Kind::kTimestamp;
      field.type = temporal_type(Kind::kTimestamp, leaf.drops_digits ? position.chosen->unit : int96_.usual, nullable);
      if (!leaf.drops_digits && int96_.usual != TimeUnit::kNano) field.metadata.emplace_back(kPhysicalTypeKey, "INT96");
    }
    leaves_.push_back(std::move(leaf));
  }

  /// Today a list has three levels: itself, a repeated group, and in that the element. In the older forms, which are
  /// told by these rules of the format, the repeated field is the element.
  void add_list(const SchemaElement& list, const TreePosition& position, bool nullable, Node& node) {
    const SchemaElement& repeated = take();
    const bool is_element = repeated.children != 1 || peek().repetition == Repetition::kRepeated ||
                            repeated.name == "array" || repeated.name == std::string(list.name) + "_tuple";
    node.children.push_back(is_element ? add_content(repeated, position.element(), false)
                                       : add_field(position.element()));
    node.field.type = list_type(node.children[0].field, nullable);
  }

  void add_map(const TreePosition& position, bool nullable, Node& node) {
    const SchemaElement& repeated = take();
    const TreePosition of_entry = position.element();
    Node entry = start(repeated, of_entry);
    for (size_t i = 0; i < 2; ++i) {
      TreePosition of_part = of_entry.child(i, 2, &peek().name);
      of_part.is_map_key = i == 0;
      entry.children.push_back(add_field(std::move(of_part)));
    }
    node.field.type = map_type(entry.children[0].field, entry.children[1].field, false, nullable);
    entry.field = node.field.type->element();
    node.children.push_back(finish(std::move(entry), {}, {}));
  }

  void add_struct(const SchemaElement& group, const TreePosition& position, bool nullable, Node& node) {
    for (uint32_t i = 0; i < group.children; ++i) {
      node.children.push_back(add_field(position.child(i, group.children, &peek().name)));
    }
    if (node.children.empty()) {
      node.field.type = unsupported_type("group without fields");
    } else if (group.annotation.logical == Logical::kVariant && are_variant_parts(node.children)) {
      node.field.type = variant_type(nullable);
    } else {
      node.field.type = struct_type(fields_of(node.children), nullable);
      if (!is_defined(group.annotation.logical)) {
        node.field.metadata.emplace_back(kLogicalTypeKey, std::to_string(static_cast<int>(group.annotation.logical)));
      }
    }
  }

  std::span<const SchemaElement> elements_;  // Those not yet taken.
  const Int96Units& int96_;
  std::vector<Leaf> leaves_;
  uint64_t field_count_ = 0;
};

std::optional<Field> parse_arrow_schema(const Metadata& key_values) {
  const std::optional<std::string_view> text = find_value(key_values, kArrowSchemaKey);
  if (!text) return std::nullopt;
  return at_place([] { return kArrowSchemaKey; },
                  [&] {
                    const std::optional<std::string> message = decode_base64(*text);
                    if (!message) fail_corrupt("it is not base64");
                    return parse_ipc_schema(bytes_of(*message));
                  });
}

/// The Arrow schema's metadata, which may also hold what is no text, and then the file's other keys.
Metadata table_metadata(const std::optional<Field>& original, const Metadata& key_values) {
  Metadata metadata = original ? original->metadata : Metadata();
  std::unordered_set<std::string_view> passed_over{kArrowSchemaKey};
  if (original) {
    for (const auto& entry : original->metadata) passed_over.insert(entry.first);
  }
  for (const auto& entry : key_values) {
    if (!passed_over.contains(entry.first)) metadata.push_back(entry);
  }
  return metadata;
}

void add_range_index(uint64_t rows, Schema& schema) {
  Node& root = schema.root;
  schema.range_index = take_range_index(root.field, rows);
  if (!schema.range_index) return;
  root.children.push_back({.field = schema.range_index->field()});
  root.field.type = with_fields(root.field.type, fields_of(root.children));
}

}  // namespace

const Node* Schema::find(const ColumnPath& path) const {
  const Node* node = &root;
  for (const uint32_t index : path) {
    if (node->field.type->kind != Kind::kStruct) return nullptr;
    node = &node->children[index];
  }
  return node;
}

Schema parse_schema(const Footer& footer, const Int96Units& int96) {
  const std::optional<Field> original = parse_arrow_schema(footer.key_values());
  Schema schema = TreeBuilder(footer.schema(), int96).build(original ? &*original : nullptr);
  schema.root.field.metadata = table_metadata(original, footer.key_values());
  for (Leaf& leaf : schema.leaves) leaf.may_pad_null_lists = footer.writer().is("DuckDB");
  add_range_index(footer.rows(), schema);
  return schema;
}

}  // namespace tailrace::parquet::read
