#include "arrow/c_schema.h"

#include "array/dictionary_builder.h"
#include "arrow/c_format.h"
#include "arrow/c_handle.h"
#include "arrow/extensions.h"
#include "base/limits.h"

namespace tailrace {
namespace {

void check_node(const ArrowSchema* schema) {
  if (schema == nullptr || schema->release == nullptr || schema->format == nullptr) {
    fail(ErrorCode::kInvalidArgument, "an Arrow schema is missing or has been released");
  }
  if (schema->n_children < 0 || (schema->n_children > 0 && schema->children == nullptr)) {
    fail_corrupt("an Arrow schema claims {} children that it does not have", schema->n_children);
  }
}

class SchemaImporter {
 public:
  std::vector<ArrowField> children_of(const ArrowSchema& schema, unsigned depth) {
    std::vector<ArrowField> children;
    children.reserve(std::clamp<int64_t>(schema.n_children, 0, limits::kFields));
    for (int64_t i = 0; i < schema.n_children; ++i) children.push_back(field_of(schema.children[i], depth));
    return children;
  }

  ArrowField field_of(const ArrowSchema* schema, unsigned depth) {
    check_node(schema);
    const std::string_view text = schema->format;
    const bool is_run_ends = text == "+r";
    const bool nullable = (schema->flags & ARROW_FLAG_NULLABLE) != 0;
    Field outline = is_run_ends ? Field{.type = bool_type(nullable)}
                                : parse_c_format(text, nullable, (schema->flags & ARROW_FLAG_MAP_KEYS_SORTED) != 0);
    counter_.add(outline, depth);
    outline.name = schema->name != nullptr ? schema->name : "";
    outline.metadata = parse_c_metadata(schema->metadata);
    if (schema->dictionary == nullptr) {
      return (is_run_ends ? run_ends_field : plain_field)(std::move(outline), children_of(*schema, depth + 1));
    }
    const std::optional<NumberType> codes = parse_c_number(text);
    if (!codes || !is_integer(*codes)) {
      fail_corrupt("the codes of the Arrow dictionary \"{}\" have the format \"{}\"", outline.name, text);
    }
    const bool ordered = (schema->flags & ARROW_FLAG_DICTIONARY_ORDERED) != 0;
    return dictionary_field(std::move(outline), *codes, ordered, field_of(schema->dictionary, depth + 1));
  }

 private:
  FieldCounter counter_;
};

struct ExportedSchema : CChildren<ArrowSchema> {
  using CChildren::CChildren;

  std::string format;
  std::string name;
  std::string metadata;
};

/// Whether `wanted` is another way to hold the values of `own`, as far as this level goes.
bool holds_same_values(const Type& own, const TypePtr& wanted) {
  if (own.kind == Kind::kUtf8 && wanted->kind == Kind::kBinary) return true;
  if (own.fields.empty()) return same_type(own, *with_nullable(wanted, own.nullable));
  return own.kind == wanted->kind && own.fixed_size == wanted->fixed_size && own.fields.size() == wanted->fields.size();
}

Field in_requested_form(Field field, const Field& wanted) {
  if (!holds_same_values(*field.type, wanted.type)) return field;
  if (field.type->kind != wanted.type->kind) {
    field.type = binary_type(field.type->nullable);
    // An extension of text, such as JSON, cannot be held as binary.
    std::erase_if(field.metadata, [](const auto& entry) {
      return entry.first == kExtensionNameKey || entry.first == kExtensionMetadataKey;
    });
  }
  if (wanted.form.dictionary) make_dictionary(field, *wanted.form.dictionary);
  field.form = wanted.form;
  if (field.type->fields.empty()) return field;
  std::vector<Field> children = field.type->fields;
  for (size_t i = 0; i < children.size(); ++i) {
    children[i] = in_requested_form(std::move(children[i]), wanted.type->fields[i]);
  }
  field.type = with_fields(field.type, std::move(children));
  return field;
}

}  // namespace

bool has_struct_root(const ArrowSchema& schema) { return std::string_view(schema.format) == "+s"; }

ArrowTable import_table(const ArrowSchema& schema) {
  check_node(&schema);
  SchemaImporter importer;
  if (has_struct_root(schema)) return {importer.children_of(schema, 0), parse_c_metadata(schema.metadata)};
  std::vector<ArrowField> columns;
  columns.push_back(importer.field_of(&schema, 0));
  columns[0].field.name = "value";
  return {std::move(columns), {}};
}

Field import_schema(const ArrowSchema& schema) { return import_table(schema).schema; }

void export_schema(const Field& field, ArrowSchema* out) {
  if (field.name.find('\0') != std::string::npos) {
    fail(ErrorCode::kUnsupported, "the name \"{}\" holds a NUL, at which Arrow's C interface would end it", field.name);
  }
  ExportedMetadata metadata = exported_metadata(field);
  const std::optional<NumberType> codes = field.form.dictionary;
  const std::span<const Field> children = codes ? std::span<const Field>() : arrow_children(field);
  auto node = std::make_unique<ExportedSchema>(children.size());
  for (size_t i = 0; i < children.size(); ++i) export_schema(children[i], node->pointers[i]);
  if (codes) {
    Field entries = entries_field(field);
    entries.metadata = std::move(metadata.of_entries);
    export_schema(entries, node->dictionary.get());
  }
  node->format = codes ? c_format_of(*codes) : c_format_of(field);
  node->name = field.name;
  if (!metadata.of_field.empty()) node->metadata = serialize_c_metadata(metadata.of_field);

  *out = {.format = node->format.c_str(),
          .name = node->name.c_str(),
          .metadata = node->metadata.empty() ? nullptr : node->metadata.data()};
  if (field.type->nullable) out->flags |= ARROW_FLAG_NULLABLE;
  if (codes && field.form.ordered) out->flags |= ARROW_FLAG_DICTIONARY_ORDERED;
  if (!codes && field.type->keys_sorted) out->flags |= ARROW_FLAG_MAP_KEYS_SORTED;
  hand_over(std::move(node), out);
}

Field apply_requested_schema(const Field& schema, const ArrowSchema& requested) {
  const Field wanted = import_schema(requested);
  if (wanted.type->fields.size() != schema.type->fields.size()) {
    fail(ErrorCode::kInvalidArgument, "the requested schema has {} columns, but the scan has {}",
         wanted.type->fields.size(), schema.type->fields.size());
  }
  return exported_form(in_requested_form(schema, wanted));
}

}  // namespace tailrace
