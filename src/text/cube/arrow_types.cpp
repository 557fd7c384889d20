// Cube's message names a type as the Rust implementation of Arrow does.
#include "text/cube/arrow_types.h"

#include "base/format.h"
#include "text/quoting.h"

namespace tailrace::text {
namespace {

bool is_accepted(const Field& field) {
  if (field.form.dictionary || field.form.run_ends) return false;
  switch (field.type->kind) {
    case Kind::kNull:
    case Kind::kBool:
    case Kind::kNumber:
    case Kind::kUtf8:
    case Kind::kDate:
    case Kind::kTimestamp: return true;
    case Kind::kDecimal: return field.width() >= 16;
    default: return false;
  }
}

template <class Enum, size_t kCount>
const char* pick(const char* const (&names)[kCount], Enum value) {
  return names[static_cast<size_t>(value)];
}

constexpr const char* kNumbers[] = {"UInt8", "UInt16", "UInt32",  "UInt64",  "Int8",   "Int16",
                                    "Int32", "Int64",  "Float16", "Float32", "Float64"};
constexpr const char* kUnits[] = {"Nanosecond", "Microsecond", "Millisecond", "Second"};
constexpr const char* kIntervals[] = {"YearMonth", "DayTime", "MonthDayNano"};
constexpr const char* kStrings[] = {"Utf8", "LargeUtf8", "Utf8View", "Utf8"};
constexpr const char* kBinaries[] = {"Binary", "LargeBinary", "BinaryView", "Binary"};
constexpr const char* kLists[] = {"List", "LargeList", "ListView", "LargeListView"};

std::string type_name(const Field& field);

std::string field_names(const Type& parent) {
  std::string text;
  for (const Field& field : parent.fields) {
    const std::string name = field.name == "item" ? "" : format("name: {}, ", json_string(field.name));
    text += format("{}Field {{ {}data_type: {}{} }}", text.empty() ? "" : ", ", name, type_name(field),
                   field.type->nullable ? ", nullable: true" : "");
  }
  return text;
}

std::string value_type_name(const Field& field) {
  const Type& type = *field.type;
  switch (type.kind) {
    case Kind::kNull: return "Null";
    case Kind::kBool: return "Boolean";
    case Kind::kNumber: return pick(kNumbers, type.number);
    case Kind::kDecimal: return format("Decimal{}({}, {})", 8 * field.width(), int{type.precision}, int{type.scale});
    case Kind::kDate: return format("Date{}", 8 * type.width());
    case Kind::kTime: return format("Time{}({})", 8 * type.width(), pick(kUnits, type.unit));
    case Kind::kTimestamp:
      return format("Timestamp({}, {})", pick(kUnits, type.unit),
                    type.zone.empty() ? "None" : format("Some({})", json_string(type.zone)));
    case Kind::kDuration: return format("Duration({})", pick(kUnits, type.unit));
    case Kind::kInterval: return format("Interval({})", pick(kIntervals, type.fixed_size / 8));
    case Kind::kUtf8: return pick(kStrings, field.form.bytes);
    case Kind::kBinary: return pick(kBinaries, field.form.bytes);
    case Kind::kFixedBinary: return format("FixedSizeBinary({})", type.fixed_size);
    case Kind::kList: return format("{}({})", pick(kLists, field.form.list), field_names(type));
    case Kind::kFixedList: return format("FixedSizeList({}, {})", field_names(type), type.fixed_size);
    case Kind::kMap: return format("Map({}, {})", field_names(type), type.keys_sorted);
    case Kind::kStruct:
    case Kind::kVariant: return format("Struct([{}])", field_names(type));
    case Kind::kUnsupported: break;
  }
  return type.description;
}

std::string type_name(const Field& field) {
  std::string name = value_type_name(field);
  if (field.form.dictionary) name = format("Dictionary({}, {})", pick(kNumbers, *field.form.dictionary), name);
  return field.form.run_ends ? format("RunEndEncoded({})", name) : name;
}

}  // namespace

std::optional<std::string> cube_type_error(const Field& schema) {
  for (const Field& field : schema.type->fields) {
    if (!is_accepted(field)) return "Unsupported Arrow data type: " + type_name(field);
  }
  return std::nullopt;
}

}  // namespace tailrace::text
