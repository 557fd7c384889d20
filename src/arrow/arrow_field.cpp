#include "arrow/arrow_field.h"

#include <algorithm>

#include "arrow/extensions.h"
#include "base/error.h"
#include "base/limits.h"
#include "kernels/utf8.h"

namespace tailrace {
namespace {

void check_text(std::string_view text, const char* what) {
  if (!kernels::is_utf8(text)) fail_corrupt("the {} of an Arrow field is not UTF-8", what);
}

void expect_children(const Field& outline, const std::vector<ArrowField>& children, size_t expected) {
  if (children.size() == expected) return;
  fail_corrupt("the Arrow field \"{}\" has {} children, expected {}", outline.name, children.size(), expected);
}

std::vector<Field> fields_of(const std::vector<ArrowField>& children) {
  std::vector<Field> fields;
  fields.reserve(children.size());
  for (const ArrowField& child : children) fields.push_back(child.field);
  return fields;
}

void set_nullable(ArrowField& part, bool nullable) { part.field.type = with_nullable(part.field.type, nullable); }

/// Neither the entries of a map nor their keys can be null, whatever a producer declares.
void require_map_entries(const Field& outline, ArrowField& entries) {
  if (entries.layout != ArrowLayout::kStruct || entries.children.size() != 2) {
    fail_corrupt("the entries of the Arrow map \"{}\" are not a struct of a key and a value", outline.name);
  }
  set_nullable(entries.children[0], false);
  entries.field.type = struct_type(fields_of(entries.children));
}

/// Gives the variant type to a struct of the binaries `metadata` and `value` that names that extension, whatever their
/// order and nullability. `children` keep Arrow's order. A shredded variant has more fields, and stays a struct.
void recognise_variant(Field& outline, std::vector<ArrowField>& children) {
  if (!names_variant(outline) || outline.type->kind != Kind::kStruct || children.size() != 2) return;
  const bool is_value_first = children[0].field.name == "value";
  ArrowField& metadata = children[is_value_first ? 1 : 0];
  ArrowField& value = children[is_value_first ? 0 : 1];
  const auto is_binary = [](const ArrowField& part, std::string_view name) {
    return part.field.name == name && part.field.type->kind == Kind::kBinary;
  };
  if (!is_binary(metadata, "metadata") || !is_binary(value, "value")) return;
  set_nullable(metadata, false);
  set_nullable(value, true);
  outline.type = with_fields(variant_type(outline.type->nullable), {metadata.field, value.field});
}

/// The values' type and form, under the outline's name.
Field encoded_field(Field outline, const Field& values) {
  check_text(outline.name, "name");
  outline.type = with_nullable(values.type, outline.type->nullable);
  outline.form = values.form;
  return outline;
}

}  // namespace

ArrowLayout layout_of(const Field& field) {
  if (field.form.dictionary) return ArrowLayout::kDictionary;
  switch (field.type->shape()) {
    case Shape::kNull: return ArrowLayout::kNull;
    case Shape::kBits: return ArrowLayout::kBits;
    case Shape::kFixed: return ArrowLayout::kFixed;
    case Shape::kBytes:
      return field.form.bytes == BytesLayout::kViews ? ArrowLayout::kStringViews : ArrowLayout::kStrings;
    case Shape::kList: {
      const bool is_view = field.type->kind == Kind::kList && field.form.list >= ListLayout::kViews32;
      return is_view ? ArrowLayout::kListView : ArrowLayout::kList;
    }
    case Shape::kFixedList:
      return field.type->kind == Kind::kFixedBinary ? ArrowLayout::kFixedBinary : ArrowLayout::kFixedList;
    case Shape::kStruct: break;
  }
  return ArrowLayout::kStruct;
}

size_t buffer_count(ArrowLayout layout) {
  switch (layout) {
    case ArrowLayout::kNull:
    case ArrowLayout::kRunEnds: return 0;
    case ArrowLayout::kFixedList:
    case ArrowLayout::kStruct:
    case ArrowLayout::kSparseUnion: return 1;
    case ArrowLayout::kStrings:
    case ArrowLayout::kListView: return 3;
    default: return 2;
  }
}

NumberType offset_type(const Field& field) {
  const Form& form = field.form;
  const bool wide_list = form.list == ListLayout::kOffsets64 || form.list == ListLayout::kViews64;
  const bool wide = field.type->shape() == Shape::kBytes ? form.bytes != BytesLayout::kOffsets32
                                                         : wide_list && field.type->kind == Kind::kList;
  return wide ? NumberType::kI64 : NumberType::kI32;
}

std::span<const Field> arrow_children(const Field& field) {
  if (field.type->kind == Kind::kFixedBinary) return {};
  return field.type->fields;
}

Field exported_form(Field field) {
  return transform_fields(std::move(field), [](Field& part) {
    if (part.form.bytes == BytesLayout::kAny) part.form.bytes = BytesLayout::kOffsets64;
    if (part.type->kind == Kind::kMap) part.form.list = ListLayout::kOffsets32;  // Arrow has no other map.
    part.form.run_ends = false;
    part.form.check_utf8 = true;
    part.form.check_precision = true;
  });
}

ArrowField plain_field(Field outline, std::vector<ArrowField> children) {
  check_text(outline.name, "name");
  check_text(outline.type->zone, "time zone");
  const ArrowLayout layout = layout_of(outline);
  if (layout != ArrowLayout::kStruct && outline.type->kind != Kind::kUnsupported) {
    expect_children(outline, children, arrow_children(outline).size());
  }
  const auto unsupported =
      std::ranges::find(children, Kind::kUnsupported, [](const ArrowField& child) { return child.field.type->kind; });
  if (unsupported != children.end()) {
    outline.type = unsupported->field.type;
  } else if (!children.empty() && outline.type->kind != Kind::kUnsupported) {
    if (outline.type->kind == Kind::kMap) require_map_entries(outline, children[0]);
    outline.type = with_fields(outline.type, fields_of(children));
    recognise_variant(outline, children);
  }
  return {std::move(outline), layout, std::move(children)};
}

ArrowField dictionary_field(Field outline, NumberType codes, bool ordered, ArrowField entries) {
  set_nullable(entries, true);
  ArrowField result{encoded_field(std::move(outline), entries.field), ArrowLayout::kDictionary};
  result.field.form.dictionary = codes;
  result.field.form.ordered = ordered;
  adopt_extension(result.field, entries.field);
  result.children.push_back(std::move(entries));
  return result;
}

ArrowField run_ends_field(Field outline, std::vector<ArrowField> children) {
  expect_children(outline, children, 2);
  const Type& ends = *children[0].field.type;
  if (children[0].layout != ArrowLayout::kFixed || ends.kind != Kind::kNumber || !is_signed_integer(ends.number)) {
    fail_corrupt("the run ends of the Arrow field \"{}\" are {}, not signed integers", outline.name, ends.to_string());
  }
  set_nullable(children[0], false);
  set_nullable(children[1], true);
  Field field = encoded_field(std::move(outline), children[1].field);
  field.form.run_ends = true;
  adopt_extension(field, children[1].field);
  return {std::move(field), ArrowLayout::kRunEnds, std::move(children)};
}

Field decimal_outline(int precision, int scale, int bits, bool nullable) {
  const int most_digits = bits == 32 ? 9 : bits == 64 ? 18 : bits == 128 ? 38 : bits == 256 ? 76 : 0;
  if (precision > most_digits) fail_corrupt("an Arrow decimal of {} bits cannot have {} digits", bits, precision);
  Field field{.type = decimal_type(precision, scale, nullable)};
  const auto width = static_cast<uint8_t>(bits / 8);
  if (width != field.width()) field.form.decimal_width = width;
  return field;
}

void FieldCounter::add(const Field& outline, unsigned depth) {
  // The table is a level, and so are the bytes of a fixed-size binary, as they are in a Vortex file.
  if (depth + (outline.type->kind == Kind::kFixedBinary ? 2 : 1) > limits::kTypeDepth) {
    fail(ErrorCode::kLimit, "an Arrow type is nested deeper than the limit of {} levels", limits::kTypeDepth);
  }
  if (++count_ > limits::kFields) {
    fail(ErrorCode::kLimit, "an Arrow schema has more than the limit of {} fields", limits::kFields);
  }
}

ArrowTable::ArrowTable(std::vector<ArrowField> fields, Metadata metadata)
    : columns(std::move(fields)), schema(make_schema(fields_of(columns), std::move(metadata))) {}

}  // namespace tailrace
