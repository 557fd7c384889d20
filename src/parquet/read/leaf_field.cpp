#include "parquet/read/leaf_field.h"

#include "base/error.h"
#include "types/parquet_keys.h"

namespace tailrace::parquet::read {
namespace {

TypePtr physical_type(const SchemaElement& element, bool nullable) {
  switch (*element.physical) {
    case Physical::kBoolean: return bool_type(nullable);
    case Physical::kInt32: return number_type(NumberType::kI32, nullable);
    case Physical::kInt64: return number_type(NumberType::kI64, nullable);
    case Physical::kInt96: return temporal_type(Kind::kTimestamp, TimeUnit::kNano, nullable);
    case Physical::kFloat: return number_type(NumberType::kF32, nullable);
    case Physical::kDouble: return number_type(NumberType::kF64, nullable);
    case Physical::kByteArray: return binary_type(nullable);
    case Physical::kFixed: break;
  }
  if (element.fixed_width == 0) fail_corrupt("its values have a fixed size, which is not given");
  return fixed_binary_type(element.fixed_width, nullable);
}

TypePtr annotated_decimal(const Annotation& annotation, bool nullable) {
  constexpr int64_t kMostDigits = 76;
  const auto [precision, scale] = std::pair(annotation.precision, annotation.scale);
  if (precision >= 1 && precision <= kMostDigits && scale >= INT8_MIN && scale <= INT8_MAX) {
    return decimal_type(static_cast<int>(precision), static_cast<int>(scale), nullable);
  }
  return unsupported_type(format("decimal({}, {})", precision, scale));
}

/// Null unless the annotation suits integers of `width` bytes.
TypePtr annotated_integer(const Annotation& annotation, unsigned width, bool nullable) {
  switch (annotation.logical) {
    case Logical::kDecimal: return annotated_decimal(annotation, nullable);
    case Logical::kDate: return width == 4 ? temporal_type(Kind::kDate, TimeUnit::kDay, nullable) : nullptr;
    case Logical::kTime:
      if (!annotation.unit || (annotation.unit == TimeUnit::kMilli) != (width == 4)) return nullptr;
      return temporal_type(Kind::kTime, *annotation.unit, nullable);
    case Logical::kTimestamp:
      if (!annotation.unit || width != 8) return nullptr;
      return temporal_type(Kind::kTimestamp, *annotation.unit, nullable, annotation.is_utc ? "UTC" : "");
    case Logical::kInteger: {
      const int64_t bits = annotation.bits;
      if (width == 8 ? bits != 64 : bits != 8 && bits != 16 && bits != 32) return nullptr;
      return number_type(annotation.is_signed ? signed_type(bits / 8) : unsigned_type(bits / 8), nullable);
    }
    default: return nullptr;
  }
}

/// Null unless the annotation changes the type.
TypePtr annotated_type(const SchemaElement& element, bool nullable) {
  const Annotation& annotation = element.annotation;
  const Logical logical = annotation.logical;
  if (logical == Logical::kNull) return null_type();
  switch (*element.physical) {
    case Physical::kInt32: return annotated_integer(annotation, 4, nullable);
    case Physical::kInt64: return annotated_integer(annotation, 8, nullable);
    case Physical::kByteArray:
      if (logical == Logical::kString || logical == Logical::kEnum || logical == Logical::kJson) {
        return utf8_type(nullable);
      }
      break;
    case Physical::kFixed:
      if (logical == Logical::kFloat16 && element.fixed_width == 2) return number_type(NumberType::kF16, nullable);
      if (annotation.is_interval && element.fixed_width == 12) return interval_type(16, nullable);
      break;
    default: return nullptr;
  }
  return logical == Logical::kDecimal ? annotated_decimal(annotation, nullable) : nullptr;
}

Metadata extension_keys(const char* name) {
  return {{std::string(kExtensionNameKey), name}, {std::string(kExtensionMetadataKey), ""}};
}

/// What the type itself cannot say of the annotation.
Metadata annotation_keys(const Annotation& annotation, const Type& type) {
  const auto named_if = [](bool suits, const std::string& name) {
    return suits ? Metadata{{std::string(kLogicalTypeKey), name}} : Metadata();
  };
  switch (annotation.logical) {
    case Logical::kJson: return type.kind == Kind::kUtf8 ? extension_keys("arrow.json") : Metadata();
    case Logical::kUuid:
      return type.kind == Kind::kFixedBinary && type.fixed_size == 16 ? extension_keys("arrow.uuid") : Metadata();
    case Logical::kEnum: return named_if(type.kind == Kind::kUtf8, "ENUM");
    case Logical::kBson: return named_if(type.kind == Kind::kBinary, "BSON");
    case Logical::kTime: return named_if(type.kind == Kind::kTime && annotation.is_utc, "TIME_UTC");
    case Logical::kGeometry:
    case Logical::kGeography: {
      if (type.kind != Kind::kBinary) return {};
      Metadata keys = named_if(true, annotation.logical == Logical::kGeometry ? "GEOMETRY" : "GEOGRAPHY");
      if (!annotation.crs.empty()) keys.emplace_back(kCrsKey, annotation.crs);
      if (annotation.edges != 0) keys.emplace_back(kEdgesKey, std::to_string(annotation.edges));
      return keys;
    }
    default: return named_if(!is_defined(annotation.logical), std::to_string(static_cast<int>(annotation.logical)));
  }
}

TypePtr restored_type(const Type& original, const TypePtr& stored) {
  const Type& type = *stored;
  if (type.kind == Kind::kTimestamp && original.kind == Kind::kTimestamp && !type.zone.empty() &&
      !original.zone.empty()) {
    return temporal_type(Kind::kTimestamp, type.unit, type.nullable, original.zone);
  }
  if (original.kind == Kind::kDuration && type.kind == Kind::kNumber && type.number == NumberType::kI64) {
    return temporal_type(Kind::kDuration, original.unit, type.nullable);
  }
  if (original.kind == Kind::kFixedList && type.kind == Kind::kList) {
    return fixed_list_type(type.element(), original.fixed_size, type.nullable);
  }
  if (original.kind == Kind::kMap && type.kind == Kind::kMap && original.keys_sorted) {
    const std::vector<Field>& entry = type.element().type->fields;
    return map_type(entry[0], entry[1], true, type.nullable);
  }
  return stored;
}

Form restored_form(const Field& original, const Type& type) {
  if (original.type->kind != type.kind) return {};
  const Form& form = original.form;
  // Only a dictionary of strings is rebuilt, and then with the narrow offsets, as Arrow's own reader does.
  if (form.dictionary) {
    return type.shape() == Shape::kBytes ? Form{.dictionary = form.dictionary, .ordered = form.ordered} : Form();
  }
  const bool has_same_digits = original.type->precision == type.precision;
  return {.bytes = form.bytes, .list = form.list, .decimal_width = has_same_digits ? form.decimal_width : uint8_t{0}};
}

}  // namespace

Field leaf_field(const SchemaElement& element, bool nullable) {
  TypePtr type = physical_type(element, nullable);
  if (TypePtr annotated = annotated_type(element, nullable)) type = std::move(annotated);
  return {.type = type, .metadata = annotation_keys(element.annotation, *type)};
}

void restore_from_arrow(const Field& original, Field& field) {
  field.type = restored_type(*original.type, field.type);
  field.form = restored_form(original, *field.type);

  // The keys that come from the Parquet schema win. An extension is restored only over the storage that it had.
  const bool is_same = same_type(*with_nullable(original.type, field.type->nullable), *field.type);
  for (const auto& [key, value] : original.metadata) {
    const bool names_extension = key == kExtensionNameKey || key == kExtensionMetadataKey;
    if ((is_same || !names_extension) && !find_value(field.metadata, key)) field.metadata.emplace_back(key, value);
  }
}

}  // namespace tailrace::parquet::read
