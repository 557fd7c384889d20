#include "types/type.h"

#include <algorithm>
#include <array>

#include "base/error.h"

namespace tailrace {
namespace {

TypePtr share(Type type) { return std::make_shared<const Type>(std::move(type)); }

/// Simple types are made for every node of every array, so each exists once. The pointers own nothing, which also
/// keeps threads from contending for their counts.
TypePtr simple_type(Kind kind, NumberType number, bool nullable) {
  constexpr size_t kNumberCount = 11;
  constexpr std::array kOtherKinds{Kind::kNull, Kind::kBool, Kind::kUtf8, Kind::kBinary};
  static const auto* const types = [&] {
    auto* all = new std::array<Type, 2 * (kNumberCount + kOtherKinds.size())>;
    for (size_t i = 0; i < all->size(); ++i) {
      Type& type = (*all)[i];
      type.nullable = i % 2 == 1;
      type.kind = i / 2 < kNumberCount ? Kind::kNumber : kOtherKinds[i / 2 - kNumberCount];
      if (type.kind == Kind::kNumber) type.number = static_cast<NumberType>(i / 2);
    }
    return all;
  }();
  const size_t index = kind == Kind::kNumber
                           ? static_cast<size_t>(number)
                           : kNumberCount + (std::ranges::find(kOtherKinds, kind) - kOtherKinds.begin());
  return {TypePtr(), &(*types)[2 * index + nullable]};
}

const char* name_of(TimeUnit unit) {
  static constexpr const char* kNames[] = {"ns", "us", "ms", "s", "day"};
  return kNames[static_cast<size_t>(unit)];
}

std::string describe(const Field& field) {
  return format("{}: {}{}", field.name, field.type->to_string(), field.type->nullable ? "" : " not null");
}

}  // namespace

Shape Type::shape() const {
  switch (kind) {
    case Kind::kNull:
    case Kind::kUnsupported: return Shape::kNull;
    case Kind::kBool: return Shape::kBits;
    case Kind::kUtf8:
    case Kind::kBinary: return Shape::kBytes;
    case Kind::kList:
    case Kind::kMap: return Shape::kList;
    case Kind::kFixedBinary:
    case Kind::kFixedList: return Shape::kFixedList;
    case Kind::kStruct:
    case Kind::kVariant: return Shape::kStruct;
    default: return Shape::kFixed;
  }
}

unsigned Type::width() const {
  if (kind == Kind::kDecimal) return precision <= 38 ? 16 : 32;
  return kind == Kind::kInterval ? fixed_size : width_of(number);
}

std::string Type::to_string() const {
  switch (kind) {
    case Kind::kNull: return "null";
    case Kind::kBool: return "bool";
    case Kind::kNumber: return name_of(number);
    case Kind::kDecimal: return format("decimal{}({}, {})", 8 * width(), int{precision}, int{scale});
    case Kind::kDate: return format("date{}[{}]", 8 * width(), name_of(unit));
    case Kind::kTime: return format("time{}[{}]", 8 * width(), name_of(unit));
    case Kind::kTimestamp: return format("timestamp[{}{}{}]", name_of(unit), zone.empty() ? "" : ", tz=", zone);
    case Kind::kDuration: return format("duration[{}]", name_of(unit));
    case Kind::kInterval:
      return format("{}_interval", fixed_size == 4 ? "month" : fixed_size == 8 ? "day_time" : "month_day_nano");
    case Kind::kUtf8: return "string";
    case Kind::kBinary: return "binary";
    case Kind::kFixedBinary: return format("fixed_size_binary[{}]", fixed_size);
    case Kind::kList: return format("list<{}>", describe(element()));
    case Kind::kFixedList: return format("fixed_size_list<{}>[{}]", describe(element()), fixed_size);
    case Kind::kMap: {
      const std::vector<Field>& entry = element().type->fields;
      const char* sorted = keys_sorted ? ", keys_sorted" : "";
      return format("map<{}, {}{}>", entry[0].type->to_string(), entry[1].type->to_string(), sorted);
    }
    case Kind::kStruct: {
      std::string text;
      for (const Field& field : fields) text += (text.empty() ? "" : ", ") + describe(field);
      return format("struct<{}>", text);
    }
    case Kind::kVariant: return "variant";
    case Kind::kUnsupported: break;
  }
  return description;
}

std::string_view Field::extension_name() const {
  const auto entry = std::ranges::find(metadata, kExtensionNameKey, &Metadata::value_type::first);
  return entry == metadata.end() ? std::string_view() : entry->second;
}

TypePtr null_type() { return simple_type(Kind::kNull, {}, true); }
TypePtr bool_type(bool nullable) { return simple_type(Kind::kBool, {}, nullable); }
TypePtr number_type(NumberType number, bool nullable) { return simple_type(Kind::kNumber, number, nullable); }
TypePtr utf8_type(bool nullable) { return simple_type(Kind::kUtf8, {}, nullable); }
TypePtr binary_type(bool nullable) { return simple_type(Kind::kBinary, {}, nullable); }

TypePtr decimal_type(int precision, int scale, bool nullable) {
  if (precision < 1 || precision > 76 || !std::in_range<int8_t>(scale)) {
    fail(ErrorCode::kUnsupported, "a decimal has 1 to 76 digits and a scale from -128 to 127, not {} and {}", precision,
         scale);
  }
  return share({.kind = Kind::kDecimal,
                .nullable = nullable,
                .precision = static_cast<uint8_t>(precision),
                .scale = static_cast<int8_t>(scale)});
}

TypePtr temporal_type(Kind kind, TimeUnit unit, bool nullable, std::string zone) {
  const bool allowed = kind == Kind::kDate ? unit == TimeUnit::kDay || unit == TimeUnit::kMilli : unit < TimeUnit::kDay;
  if (!allowed) fail_corrupt("a {} type cannot have the unit {}", kind == Kind::kDate ? "date" : "time", int(unit));
  const bool narrow = unit == TimeUnit::kDay || (kind == Kind::kTime && unit >= TimeUnit::kMilli);
  const NumberType number = narrow ? NumberType::kI32 : NumberType::kI64;
  return share({.kind = kind, .nullable = nullable, .number = number, .unit = unit, .zone = std::move(zone)});
}

TypePtr interval_type(unsigned width, bool nullable) {
  return share({.kind = Kind::kInterval, .nullable = nullable, .fixed_size = width});
}

TypePtr fixed_binary_type(uint32_t size, bool nullable) {
  const Field byte{"item", number_type(NumberType::kU8)};
  return share({.kind = Kind::kFixedBinary, .nullable = nullable, .fixed_size = size, .fields = {byte}});
}

TypePtr list_type(Field element, bool nullable) {
  return share({.kind = Kind::kList, .nullable = nullable, .fields = {std::move(element)}});
}

TypePtr fixed_list_type(Field element, uint32_t size, bool nullable) {
  return share({.kind = Kind::kFixedList, .nullable = nullable, .fixed_size = size, .fields = {std::move(element)}});
}

TypePtr map_type(Field key, Field value, bool keys_sorted, bool nullable) {
  const Field entries{"entries", struct_type({std::move(key), std::move(value)})};
  return share({.kind = Kind::kMap, .nullable = nullable, .keys_sorted = keys_sorted, .fields = {entries}});
}

TypePtr struct_type(std::vector<Field> fields, bool nullable) {
  return share({.kind = Kind::kStruct, .nullable = nullable, .fields = std::move(fields)});
}

TypePtr variant_type(bool nullable) {
  const std::vector<Field> parts{{"metadata", binary_type()}, {"value", binary_type(true)}};
  return share({.kind = Kind::kVariant, .nullable = nullable, .fields = parts});
}

TypePtr unsupported_type(std::string description) {
  return share({.kind = Kind::kUnsupported, .description = std::move(description)});
}

TypePtr with_nullable(const TypePtr& type, bool nullable) {
  if (type->nullable == nullable || type->shape() == Shape::kNull) return type;
  if (type->kind == Kind::kNumber) return number_type(type->number, nullable);
  Type changed = *type;
  changed.nullable = nullable;
  return share(std::move(changed));
}

TypePtr with_fields(const TypePtr& type, std::vector<Field> fields) {
  return share({.kind = type->kind,
                .nullable = type->nullable,
                .keys_sorted = type->keys_sorted,
                .fixed_size = type->fixed_size,
                .fields = std::move(fields)});
}

Field make_schema(std::vector<Field> columns, Metadata metadata) {
  return {.type = struct_type(std::move(columns)), .metadata = std::move(metadata)};
}

bool same_type(const Type& a, const Type& b) {
  const auto parameters = [](const Type& t) {
    return std::tie(t.kind, t.nullable, t.number, t.unit, t.precision, t.scale, t.keys_sorted, t.fixed_size, t.zone,
                    t.description);
  };
  if (parameters(a) != parameters(b)) return false;
  const bool is_map = a.kind == Kind::kMap;
  return std::ranges::equal(is_map ? a.element().type->fields : a.fields, is_map ? b.element().type->fields : b.fields,
                            [&](const Field& x, const Field& y) {
                              return (a.kind != Kind::kStruct || x.name == y.name) && same_type(*x.type, *y.type);
                            });
}

Field working_form(Field field) {
  return transform_fields(std::move(field), [](Field& part) {
    part.form = {.bytes = BytesLayout::kAny, .list = ListLayout::kOffsets64, .decimal_width = part.form.decimal_width};
  });
}

}  // namespace tailrace
