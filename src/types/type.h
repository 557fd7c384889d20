// Logical types, and the fields that name them and say how they look in Arrow.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/number_type.h"

namespace tailrace {

/// What values mean.
enum class Kind : uint8_t {
  kNull,
  kBool,
  kNumber,
  kDecimal,
  kDate,
  kTime,
  kTimestamp,
  kDuration,
  kInterval,
  kUtf8,
  kBinary,
  kFixedBinary,  ///< Held as a fixed-size list of non-nullable bytes, which is how Vortex stores it.
  kList,
  kFixedList,
  kMap,  ///< Held as a list of non-nullable structs of a key and a value.
  kStruct,
  kVariant,      ///< Held as a struct of two binaries, `metadata` and `value`, in Parquet's Variant encoding.
  kUnsupported,  ///< Such as a union. It keeps its place in a schema, and fails only a scan that asks for it.
};

/// How values lie in memory. Arrays and builders care only about this.
enum class Shape : uint8_t { kNull, kBits, kFixed, kBytes, kList, kFixedList, kStruct };

/// The values are those that Vortex stores.
enum class TimeUnit : uint8_t { kNano, kMicro, kMilli, kSecond, kDay };

/// Not for kDay.
constexpr int64_t ticks_per_second(TimeUnit unit) {
  constexpr int64_t kTicks[] = {1'000'000'000, 1'000'000, 1'000, 1};
  return kTicks[static_cast<size_t>(unit)];
}

struct Field;
struct Type;
using TypePtr = std::shared_ptr<const Type>;

/// Made by the functions below, and immutable from then on. Members that do not apply to a kind keep their defaults.
struct Type {
  Kind kind = Kind::kNull;
  bool nullable = true;
  NumberType number = NumberType::kU8;  ///< Of a number, and what a date, time, timestamp or duration is stored as.
  TimeUnit unit = TimeUnit::kNano;
  uint8_t precision = 0;
  int8_t scale = 0;
  bool keys_sorted = false;
  /// Elements of a fixed-size list, bytes of a fixed-size binary, or bytes of an interval (4: months; 8: days and
  /// milliseconds; 16: months, days and nanoseconds).
  uint32_t fixed_size = 0;
  std::string zone;           ///< Of a timestamp; empty if it has none.
  std::string description;    ///< Of an unsupported type.
  std::vector<Field> fields;  ///< A struct's fields, or the one element field of any list.

  Shape shape() const;

  /// Whether `number` applies: a number, date, time, timestamp or duration.
  bool has_number() const { return kind == Kind::kNumber || (kind >= Kind::kDate && kind <= Kind::kDuration); }
  bool has_integer() const { return has_number() && is_integer(number); }
  bool has_float() const { return has_number() && is_float(number); }

  /// Bytes of one value of Shape::kFixed. For a decimal this is Arrow's usual 16 or 32; see Form::decimal_width.
  unsigned width() const;

  const Field& element() const;

  /// As pyarrow prints it, such as "timestamp[us, tz=UTC]".
  std::string to_string() const;
};

enum class BytesLayout : uint8_t {
  kOffsets32,
  kOffsets64,
  kViews,
  kAny,  ///< For outputs that take all three: whatever can be borrowed, and otherwise 64-bit offsets.
};

enum class ListLayout : uint8_t { kOffsets32, kOffsets64, kViews32, kViews64 };

/// How a field's values are laid out: as an input declared them, or as a consumer wants them. It never changes their
/// meaning.
struct Form {
  BytesLayout bytes = BytesLayout::kOffsets32;
  ListLayout list = ListLayout::kOffsets32;
  uint8_t decimal_width = 0;             ///< 4, 8, 16 or 32 bytes; 0 is the type's width().
  std::optional<NumberType> dictionary;  ///< The type of the codes, if the values are an Arrow dictionary.
  bool ordered = false;                  ///< The order of the dictionary's entries has a meaning.
  bool run_ends = false;                 ///< Only ever declared: such a column is decoded flat.
  bool check_utf8 = true;                ///< False only for an output that validates the text itself as it goes.
  bool check_precision = true;  ///< False only for an output that is exact for any integer that a decimal stores.

  friend bool operator==(const Form&, const Form&) = default;
};

using Metadata = std::vector<std::pair<std::string, std::string>>;

/// As in Arrow, an extension type is its storage type with these keys in the field's metadata.
constexpr std::string_view kExtensionNameKey = "ARROW:extension:name";
constexpr std::string_view kExtensionMetadataKey = "ARROW:extension:metadata";

/// A schema is a Field too: nameless, of a non-nullable struct type, with the schema's metadata.
struct Field {
  std::string name;
  TypePtr type;
  Form form = {};
  Metadata metadata = {};

  /// Bytes of one decoded value of Shape::kFixed.
  unsigned width() const { return form.decimal_width != 0 ? form.decimal_width : type->width(); }

  /// Such as "arrow.uuid"; empty if the field is no extension.
  std::string_view extension_name() const;
};

inline const Field& Type::element() const { return fields.front(); }

// These trust their arguments, except where they say otherwise.
TypePtr null_type();
TypePtr bool_type(bool nullable = false);
TypePtr number_type(NumberType number, bool nullable = false);
/// Throws kUnsupported unless the precision is from 1 to 76, and the scale from -128 to 127.
TypePtr decimal_type(int precision, int scale, bool nullable = false);
/// For a date, time, timestamp or duration. Throws kCorrupt for a unit that the kind cannot have.
TypePtr temporal_type(Kind kind, TimeUnit unit, bool nullable = false, std::string zone = {});
TypePtr interval_type(unsigned width, bool nullable = false);
TypePtr utf8_type(bool nullable = false);
TypePtr binary_type(bool nullable = false);
TypePtr fixed_binary_type(uint32_t size, bool nullable = false);
TypePtr list_type(Field element, bool nullable = false);
TypePtr fixed_list_type(Field element, uint32_t size, bool nullable = false);
TypePtr map_type(Field key, Field value, bool keys_sorted, bool nullable = false);
TypePtr struct_type(std::vector<Field> fields, bool nullable = false);
TypePtr variant_type(bool nullable = false);
TypePtr unsupported_type(std::string description);

/// The null type stays nullable.
TypePtr with_nullable(const TypePtr& type, bool nullable);
TypePtr with_fields(const TypePtr& type, std::vector<Field> fields);

Field make_schema(std::vector<Field> columns, Metadata metadata = {});

/// Whether values mean the same: forms, metadata and the names of list elements and map entries do not count.
bool same_type(const Type& a, const Type& b);

/// A copy of `field` in which `change(Field&)` has been applied to every field, innermost first.
template <class Change>
Field transform_fields(Field field, const Change& change) {
  if (!field.type->fields.empty()) {
    std::vector<Field> children;
    children.reserve(field.type->fields.size());
    for (const Field& child : field.type->fields) children.push_back(transform_fields(child, change));
    field.type = with_fields(field.type, std::move(children));
  }
  change(field);
  return field;
}

/// `field` in the form that is cheapest to decode and cannot overflow: any layout of bytes, lists with 64-bit offsets,
/// and no dictionaries. Outputs other than Arrow decode to this.
Field working_form(Field field);

}  // namespace tailrace
