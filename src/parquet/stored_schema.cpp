#include "parquet/stored_schema.h"

#include "array/dictionary_merger.h"
#include "arrow/extensions.h"
#include "arrow/ipc_schema.h"
#include "codecs/base64.h"
#include "kernels/utf8.h"
#include "types/parquet_keys.h"

namespace tailrace::parquet {
namespace {

/// Makes the declared dictionaries into ones that Arrow C++ can rebuild from what was written.
class DictionaryFitter {
 public:
  DictionaryFitter(std::span<const Leaf> leaves, std::span<const uint64_t> most_distinct, size_t row_groups)
      : leaves_(leaves), most_distinct_(most_distinct), row_groups_(row_groups) {}

  /// Must be given the fields in the order of their leaves.
  Field fit(Field field) {
    if (field.type->shape() != Shape::kStruct &&
        (field.type->fields.empty() || field.type->kind == Kind::kFixedBinary)) {
      fit_leaf(next_leaf_++, field.form);
      return field;
    }
    std::vector<Field> children = field.type->fields;
    for (Field& child : children) child = fit(std::move(child));
    field.type = with_fields(field.type, std::move(children));
    return field;
  }

 private:
  void fit_leaf(size_t number, Form& form) const {
    if (!form.dictionary) return;
    const Leaf& leaf = leaves_[number];
    // It reads no deltas into a dictionary, and no dictionary within a list or a struct across row groups.
    if (leaf.encoding != Encoding::kPlain || (leaf.path.size() > 1 && row_groups_ > 1)) {
      form = {.bytes = form.bytes};
    } else if (!codes_can_index(*form.dictionary, most_distinct_[number])) {
      form.dictionary = NumberType::kI32;  // A chunk has the entries of all its batches.
    }
  }

  std::span<const Leaf> leaves_;
  std::span<const uint64_t> most_distinct_;
  size_t row_groups_;
  size_t next_leaf_ = 0;
};

/// The type itself if it is a fixed-size list, and those among the fields of its structs.
TypePtr with_nullable_fixed_lists(const TypePtr& type) {
  if (type->kind == Kind::kFixedList) return with_nullable(type, true);
  if (type->kind != Kind::kStruct) return type;
  std::vector<Field> fields = type->fields;
  for (Field& field : fields) field.type = with_nullable_fixed_lists(field.type);
  return with_fields(type, std::move(fields));
}

}  // namespace

TypePtr stored_type(const TypePtr& type, const Options& options) {
  if (type->kind == Kind::kDate) return temporal_type(Kind::kDate, TimeUnit::kDay, type->nullable);
  if (type->kind != Kind::kTime && type->kind != Kind::kTimestamp) return type;
  TimeUnit unit = type->unit == TimeUnit::kSecond ? TimeUnit::kMilli : type->unit;
  if (type->kind == Kind::kTimestamp) unit = options.timestamp_unit.value_or(unit);
  return temporal_type(type->kind, unit, type->nullable, type->zone);
}

Field with_stored_nullability(const Field& table) {
  return transform_fields(table, [](Field& field) {
    if (field.type->nullable) field.type = with_nullable_fixed_lists(field.type);
  });
}

Field stored_field(const Field& table, const Options& options) {
  return transform_fields(table, [&](Field& field) {
    const Form declared = field.form;
    const bool can_be_dictionary = field.type->shape() == Shape::kBytes && !has_extension_entries(field);
    field.type = stored_type(field.type, options);
    field.form = {};
    std::erase_if(field.metadata, [](const auto& entry) { return entry.first == kPhysicalTypeKey; });
    if (declared.bytes == BytesLayout::kOffsets64) field.form.bytes = declared.bytes;
    if (declared.list == ListLayout::kOffsets64 || declared.list == ListLayout::kViews64) {
      field.form.list = ListLayout::kOffsets64;
    }
    if (declared.decimal_width == 32) field.form.decimal_width = 32;
    if (can_be_dictionary) {
      field.form.dictionary = declared.dictionary;
      field.form.ordered = declared.ordered;
    }
  });
}

Metadata file_metadata(const Schema& schema, std::span<const uint64_t> most_distinct, size_t row_groups) {
  Field stored = DictionaryFitter(schema.leaves, most_distinct, row_groups).fit(schema.stored);
  std::erase_if(stored.metadata, [](const auto& entry) { return entry.first == kArrowSchemaKey; });
  Metadata metadata = stored.metadata;
  // Readers fail on keys and values that are not text. Those survive in the Arrow schema.
  std::erase_if(metadata,
                [](const auto& entry) { return !kernels::is_utf8(entry.first) || !kernels::is_utf8(entry.second); });
  metadata.emplace_back(kArrowSchemaKey, encode_base64(bytes_of(serialize_ipc_schema(stored))));
  return metadata;
}

}  // namespace tailrace::parquet
