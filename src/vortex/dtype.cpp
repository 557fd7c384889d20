#include "vortex/dtype.h"

#include "codecs/flatbuffers.h"
#include "encodings/extension_type.h"
#include "kernels/utf8.h"
#include "vortex/format_generated.h"

namespace tailrace::vortex {
namespace {

class DTypeParser {
 public:
  Field parse(const fb::DType* dtype, unsigned depth) {
    if (depth > limits::kTypeDepth) fail(ErrorCode::kLimit, "types nest over {} deep", limits::kTypeDepth);
    if (++fields_ > limits::kFields) fail(ErrorCode::kLimit, "the schema has over {} fields", limits::kFields);
    if (!dtype || dtype->kind_type() == fb::AnyType::NONE || !dtype->kind()) fail_corrupt("a type is missing");
    if (const auto* extension = dtype->kind_as_ExtensionType()) return parse_extension(*extension, depth);
    if (const auto* variant = dtype->kind_as_VariantType()) {
      return arrow_extension(variant_type(variant->nullable()), "arrow.parquet.variant");
    }
    return {.type = parse_type(*dtype, depth)};
  }

 private:
  Field named(std::string_view name, const fb::DType* dtype, unsigned depth) {
    Field field = parse(dtype, depth + 1);
    field.name = copy_text(name);
    return field;
  }

  /// One string can stand in many places, so the copies are counted.
  std::string_view copy_text(std::string_view text) {
    constexpr uint64_t kMostTextBytes = 256 * kMiB;
    text_bytes_ += text.size();
    if (text_bytes_ > kMostTextBytes) fail(ErrorCode::kLimit, "the schema's names take over 256 MiB");
    return text;
  }

  TypePtr parse_type(const fb::DType& dtype, unsigned depth) {
    if (const auto* number = dtype.kind_as_PrimitiveType()) {
      if (number->ptype() > static_cast<uint8_t>(NumberType::kF64)) {
        fail_corrupt("the number type {} is unknown", number->ptype());
      }
      return number_type(static_cast<NumberType>(number->ptype()), number->nullable());
    }
    if (dtype.kind_as_NullType()) return null_type();
    if (const auto* boolean = dtype.kind_as_BoolType()) return bool_type(boolean->nullable());
    if (const auto* text = dtype.kind_as_Utf8Type()) return utf8_type(text->nullable());
    if (const auto* binary = dtype.kind_as_BinaryType()) return binary_type(binary->nullable());
    if (const auto* decimal = dtype.kind_as_DecimalType()) {
      return decimal_type(decimal->precision(), decimal->scale(), decimal->nullable());
    }
    if (const auto* record = dtype.kind_as_StructType()) return parse_struct(*record, depth);
    if (const auto* list = dtype.kind_as_ListType()) {
      return list_type(named("item", list->element(), depth), list->nullable());
    }
    if (const auto* list = dtype.kind_as_FixedSizeListType()) {
      if (list->size() > INT32_MAX) return unsupported_type(format("fixed_size_list[{}]", list->size()));
      return fixed_list_type(named("item", list->element(), depth), list->size(), list->nullable());
    }
    if (const auto* map = dtype.kind_as_MapType()) {
      Field key = named("key", map->key(), depth + 1);
      if (key.type->nullable) fail_corrupt("a map's keys are nullable");
      return map_type(std::move(key), named("value", map->value(), depth + 1), map->keys_sorted(), map->nullable());
    }
    return unsupported_type(dtype.kind_as_UnionType() ? "union"
                                                      : format("with the tag {}", static_cast<int>(dtype.kind_type())));
  }

  TypePtr parse_struct(const fb::StructType& record, unsigned depth) {
    const size_t count = size_of(record.names());
    if (count != size_of(record.dtypes())) {
      fail_corrupt("a struct has {} names for {} types", count, size_of(record.dtypes()));
    }
    std::vector<Field> fields;
    fields.reserve(std::min<size_t>(count, limits::kFields));
    for (size_t i = 0; i < count; ++i) {
      const std::string_view name = record.names()->Get(i)->string_view();
      if (!kernels::is_utf8(name)) fail_corrupt("the name of field {} is not UTF-8", i);
      fields.push_back(named(name, record.dtypes()->Get(i), depth));
    }
    return struct_type(std::move(fields), record.nullable());
  }

  Field parse_extension(const fb::ExtensionType& extension, unsigned depth) {
    if (!extension.id()) fail_corrupt("an extension type has no id");
    const std::string_view id = copy_text(extension.id()->string_view());
    const std::string_view metadata = copy_text(text_of(bytes_in(extension.metadata())));
    // An extension is no level of its own, and the FlatBuffer's depth bounds a chain of them.
    return extension_field(id, metadata, parse(extension.storage(), depth));
  }

  uint64_t fields_ = 0;
  uint64_t text_bytes_ = 0;
};

}  // namespace

Field parse_dtype(Buffer bytes) {
  const auto& root = verified_root<fb::DType>(bytes, "the schema", 2 * limits::kFields + 2);
  return at_place([] { return "the schema"; }, [&] { return DTypeParser().parse(&root, 0); });
}

}  // namespace tailrace::vortex
