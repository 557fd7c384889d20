#include "vortex/arrow_schema.h"

#include <algorithm>
#include <unordered_set>

#include "arrow/ipc_schema.h"
#include "base/error.h"
#include "values/scanner.h"
#include "values/zones.h"

namespace tailrace::vortex {
namespace {

bool is_uuid(const Field& field) { return field.extension_name() == "arrow.uuid" && field.type->fixed_size == 16; }

/// The zone as other readers know it. Java, and so Spark, also spells offsets like "Z", "GMT+8" and "UTC+0530".
std::string portable_zone(const std::string& zone) {
  if (zone == "Z" || zone == "UT") return "UTC";
  Scanner text(zone);
  for (const std::string_view prefix : {"GMT", "UTC", "UT"}) {
    if (text.take(prefix)) break;
  }
  const int sign = text.take_sign();
  const std::optional<int64_t> hours = text.take_number(1, 2);
  const auto take_sixtieths = [&]() -> std::optional<int64_t> {
    if (text.at_end()) return 0;
    text.take(':');
    return text.take_number(2, 2);
  };
  const std::optional<int64_t> minutes = take_sixtieths();
  const std::optional<int64_t> seconds = take_sixtieths();
  if (sign == 0 || !hours || !minutes || !seconds || !text.at_end()) return zone;
  // Arrow's offsets have no seconds. The instants are the same in any zone.
  return *seconds != 0 ? "UTC" : format("{}{:02}:{:02}", sign < 0 ? '-' : '+', *hours, *minutes);
}

/// The type that stands in for the field's own in an edition that lacks it. The fields inside are left as they are.
TypePtr stand_in(const Field& field, Edition edition) {
  const Type& type = *field.type;
  switch (type.kind) {
    case Kind::kDuration: return number_type(type.number, type.nullable);
    case Kind::kTimestamp: return temporal_type(type.kind, type.unit, type.nullable, portable_zone(type.zone));
    case Kind::kFixedBinary:
      if (is_uuid(field) && edition >= Edition::kCore202608_3) break;
      return fixed_list_type(type.element(), type.fixed_size, type.nullable);
    case Kind::kMap:
      if (edition >= Edition::kCore202608_2) break;
      return list_type(type.element(), type.nullable);
    case Kind::kVariant:
      if (edition >= Edition::kCore202608_3) break;
      return struct_type(type.fields, type.nullable);
    default: break;
  }
  return field.type;
}

void check_storable(const Type& type, Edition edition) {
  if (type.kind == Kind::kInterval || type.kind == Kind::kUnsupported) {
    fail(ErrorCode::kUnsupported, "Vortex has no type for {}", type.to_string());
  }
  if (type.kind == Kind::kDecimal && type.scale > type.precision) {
    fail(ErrorCode::kUnsupported, "Vortex has no type for {}, whose scale exceeds its precision", type.to_string());
  }
  // Other readers look a zone up, and refuse the whole file if they cannot find it.
  if (!type.zone.empty()) check_zone(portable_zone(type.zone));
  if (type.shape() == Shape::kFixedList && edition < Edition::kCore202510) {
    fail(ErrorCode::kUnsupported, "edition {} has no type for {}; {} is the first that has", name_of(edition),
         type.to_string(), name_of(Edition::kCore202510));
  }
}

/// Whether a reader of the dtype alone would arrive at this very field, apart from its name.
bool dtype_says_all(const Field& field, const Field& stored) {
  const Type& type = *field.type;
  if (type.kind != stored.type->kind || type.zone != stored.type->zone) return false;
  if (field.form != Form() || !field.metadata.empty()) return false;
  if (type.kind == Kind::kMap) {
    const std::vector<Field>& pair = type.element().type->fields;
    if (type.element().name != "entries" || pair[0].name != "key" || pair[1].name != "value") return false;
  } else if (type.shape() == Shape::kList || type.shape() == Shape::kFixedList) {
    if (type.element().name != "item") return false;
  }
  return std::ranges::equal(type.fields, stored.type->fields, dtype_says_all);
}

/// Whether values that were declared as `declared` could have been stored as `stored`, in any edition.
bool is_stored_as(const Field& declared, const Field& stored) {
  const TypePtr wanted = stand_in(declared, Edition::kCore202505);
  const TypePtr found = stand_in(stored, Edition::kCore202505);
  if (found != stored.type && stored.type->kind != declared.type->kind) return false;
  if (wanted->fields.empty()) return same_type(*wanted, *found);
  return wanted->kind == found->kind && wanted->nullable == found->nullable &&
         wanted->fixed_size == found->fixed_size && std::ranges::equal(wanted->fields, found->fields, is_stored_as);
}

bool have_same_names(const Field& a, const Field& b) {
  return std::ranges::equal(a.type->fields, b.type->fields, {}, &Field::name, &Field::name);
}

}  // namespace

Field stored_schema(const Field& schema, Edition edition) {
  std::vector<Field> columns;
  std::unordered_set<std::string_view> names;
  for (const Field& column : schema.type->fields) {
    at_column(column.name, [&] {
      if (!names.insert(column.name).second) {
        fail(ErrorCode::kUnsupported, "Vortex readers cannot tell apart two columns of one name");
      }
      columns.push_back(transform_fields(column, [&](Field& part) {
        check_storable(*part.type, edition);
        part.type = stand_in(part, edition);
      }));
    });
  }
  return make_schema(std::move(columns));
}

std::string serialize_arrow_schema(const Field& schema, const Field& stored) {
  return dtype_says_all(schema, stored) ? std::string() : serialize_ipc_schema(schema);
}

Field restore_arrow_schema(const Field& from_dtype, ByteSpan value) {
  const Field declared =
      at_place([] { return std::string("the stored Arrow schema"); }, [&] { return parse_ipc_schema(value); });
  return have_same_names(declared, from_dtype) && is_stored_as(declared, from_dtype) ? declared : from_dtype;
}

}  // namespace tailrace::vortex
