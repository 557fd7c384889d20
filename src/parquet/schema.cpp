#include "parquet/schema.h"

#include <charconv>
#include <unordered_map>

#include "base/error.h"
#include "base/int256.h"
#include "parquet/stored_schema.h"
#include "scan/bloom_filter.h"
#include "types/parquet_keys.h"
#include "values/calendar.h"
#include "values/short_bounds.h"

namespace tailrace::parquet {
namespace {

/// The value of a key in the field's metadata, if it is a number that is not negative.
std::optional<int32_t> number_in(const Field& field, std::string_view key) {
  const std::string_view text = find_value(field.metadata, key).value_or("");
  int32_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || number < 0) return std::nullopt;
  return number;
}

/// Gives a leaf the logical type that it was read with, where its own type cannot say that and still suits it.
void restore_logical_type(const Field& field, SchemaElement& element) {
  const std::string_view name = find_value(field.metadata, kLogicalTypeKey).value_or("");
  if (name == "TIME_UTC") element.is_utc = element.logical == Logical::kTime;
  if (name == "ENUM" && element.logical == Logical::kString) element.logical = Logical::kEnum;
  if (field.type->kind != Kind::kBinary) return;
  if (name == "BSON") element.logical = Logical::kBson;
  if (name != "GEOMETRY" && name != "GEOGRAPHY") return;
  element.logical = name == "GEOMETRY" ? Logical::kGeometry : Logical::kGeography;
  element.crs = find_value(field.metadata, kCrsKey).value_or("");
  if (element.logical == Logical::kGeography) element.edges = number_in(field, kEdgesKey);
}

/// A bound has to be a valid value, and a shortened document is none. Geometries have no order at all.
bool has_no_bounds(Logical logical) {
  return logical == Logical::kJson || logical == Logical::kBson || logical == Logical::kGeometry ||
         logical == Logical::kGeography;
}

/// Why Parquet cannot hold the type, whatever its children are; null if it can.
const char* obstacle_to(const Type& type) {
  switch (type.kind) {
    case Kind::kDecimal:
      return type.scale < 0 || type.scale > type.precision ? "a scale must be from 0 to the precision" : nullptr;
    case Kind::kFixedBinary: return type.fixed_size == 0 ? "a fixed size must be at least 1" : nullptr;
    case Kind::kStruct: return type.fields.empty() ? "a struct must have a field" : nullptr;
    case Kind::kInterval: return "its own intervals have no sign and only milliseconds; read it as string with types";
    case Kind::kUnsupported: return "it has no such type";
    default: return nullptr;
  }
}

struct Storage {
  Physical physical;
  uint32_t width;
  Order order;
  Logical logical = Logical::kNone;
};

Storage integer_storage(NumberType number, Logical logical) {
  const Order order = is_unsigned(number) ? Order::kUnsigned : Order::kSigned;
  return width_of(number) == 8 ? Storage{Physical::kInt64, 8, order, logical}
                               : Storage{Physical::kInt32, 4, order, logical};
}

Storage number_storage(NumberType number) {
  switch (number) {
    case NumberType::kF16: return {Physical::kFixed, 2, Order::kFloat, Logical::kFloat16};
    case NumberType::kF32: return {Physical::kFloat, 4, Order::kFloat};
    case NumberType::kF64: return {Physical::kDouble, 8, Order::kFloat};
    case NumberType::kI32:
    case NumberType::kI64: return integer_storage(number, Logical::kNone);
    default: return integer_storage(number, Logical::kInteger);
  }
}

Storage decimal_storage(unsigned precision) {
  if (precision <= 18) return integer_storage(precision <= 9 ? NumberType::kI32 : NumberType::kI64, Logical::kDecimal);
  uint32_t width = 9;
  while (!Int256::power_of_ten(precision).fits(width)) ++width;
  return {Physical::kFixed, width, Order::kBigEndianSigned, Logical::kDecimal};
}

Storage storage_of(const Type& type, std::string_view extension) {
  switch (type.kind) {
    case Kind::kNull: return {Physical::kInt32, 4, Order::kNone, Logical::kNull};
    case Kind::kBool: return {Physical::kBoolean, 4, Order::kUnsigned};
    case Kind::kNumber: return number_storage(type.number);
    case Kind::kDecimal: return decimal_storage(type.precision);
    case Kind::kDate: return integer_storage(type.number, Logical::kDate);
    case Kind::kTime: return integer_storage(type.number, Logical::kTime);
    case Kind::kTimestamp: return integer_storage(type.number, Logical::kTimestamp);
    case Kind::kDuration: return integer_storage(type.number, Logical::kNone);
    case Kind::kUtf8:
      return {Physical::kByteArray, 0, Order::kText, extension == "arrow.json" ? Logical::kJson : Logical::kString};
    case Kind::kFixedBinary:
      // A bound of a fixed size cannot be shortened, so long values get none.
      return {Physical::kFixed, type.fixed_size, type.fixed_size <= kBoundBytes ? Order::kBytes : Order::kNone,
              extension == "arrow.uuid" && type.fixed_size == 16 ? Logical::kUuid : Logical::kNone};
    default: return {Physical::kByteArray, 0, Order::kBytes};
  }
}

void set_rescaling(TimeUnit from, TimeUnit to, Leaf& leaf) {
  if (from == to) return;
  if (to == TimeUnit::kDay) {
    leaf.divisor = ticks_per_day(from);
  } else {
    leaf.multiplier = std::max<int64_t>(ticks_per_second(to) / ticks_per_second(from), 1);
    leaf.divisor = std::max<int64_t>(ticks_per_second(from) / ticks_per_second(to), 1);
  }
}

/// Some readers refuse fixed-size values in any encoding but the plain one, so they get another only by name.
bool suits(Encoding encoding, const Leaf& leaf, bool is_named) {
  if (leaf.physical == Physical::kFixed && encoding != Encoding::kPlain && !is_named) return false;
  switch (encoding) {
    case Encoding::kRle: return leaf.physical == Physical::kBoolean;
    case Encoding::kDeltaBinaryPacked: return leaf.holds_integers();
    case Encoding::kDeltaLengthByteArray: return leaf.physical == Physical::kByteArray;
    case Encoding::kDeltaByteArray: return leaf.physical == Physical::kByteArray || leaf.physical == Physical::kFixed;
    case Encoding::kByteStreamSplit: return leaf.physical != Physical::kBoolean && leaf.width != 0;
    default: return true;
  }
}

class SchemaBuilder {
 public:
  explicit SchemaBuilder(const Options& options) : options_(options) {
    for (const auto& [name, encoding] : options.column_encodings) requests_[name] = {.encoding = encoding};
  }

  Schema build(const Field& table) {
    schema_.elements.push_back({.name = "schema", .children = table.type->fields.size()});
    for (const Field& column : table.type->fields) {
      const size_t first_leaf = schema_.leaves.size();
      Field decoded = add_field(column, column.name, {.name = column.name});
      schema_.columns.push_back({std::move(decoded), first_leaf, schema_.leaves.size() - first_leaf});
    }
    check_requests();
    schema_.stored = stored_field(table, options_);
    return std::move(schema_);
  }

 private:
  /// An encoding that was asked for by name.
  struct Request {
    Encoding encoding = Encoding::kPlain;
    bool is_found = false;
    bool is_used = false;
  };

  /// What a node inherits from those above it.
  struct TreePosition {
    std::string name;
    std::vector<std::string> path;
    uint8_t max_repetition = 0;
    uint8_t max_definition = 0;
    bool is_in_variant = false;
    Request* request = nullptr;
  };

  /// Returns the field in the form that it is decoded to.
  Field add_field(const Field& field, const std::string& node_name, TreePosition position) {
    const Type& type = *field.type;
    if (const char* obstacle = obstacle_to(type)) {
      fail(ErrorCode::kUnsupported, "column \"{}\": Parquet cannot hold {}: {}", position.name, type.to_string(),
           obstacle);
    }
    if (const std::optional<int32_t> unknown = number_in(field, kLogicalTypeKey)) {
      fail(ErrorCode::kUnsupported,
           "column \"{}\": it was read with Parquet's logical type {}, which is not known here and so cannot be "
           "written; "
           "leave the column out, or remove the key {} from its metadata",
           position.name, *unknown, kLogicalTypeKey);
    }
    if (const auto named = requests_.find(position.name); named != requests_.end()) {
      position.request = &named->second;
      position.request->is_found = true;
    }
    position.path.push_back(node_name);
    position.max_definition += type.nullable;
    schema_.elements.push_back({.name = node_name,
                                .repetition = type.nullable ? Repetition::kOptional : Repetition::kRequired,
                                .field_id = number_in(field, kFieldIdKey)});

    Field decoded{field.name, field.type, {.bytes = BytesLayout::kAny, .list = ListLayout::kOffsets64}};
    switch (type.kind) {
      case Kind::kStruct: decoded.type = add_group(field.type, Logical::kNone, position); break;
      case Kind::kVariant:
        position.is_in_variant = true;
        add_group(struct_type({{"metadata", binary_type()}, {"value", binary_type()}}), Logical::kVariant, position);
        decoded = working_form(decoded);
        break;
      case Kind::kList:
      case Kind::kFixedList: decoded.type = with_fields(field.type, {add_elements(type.element(), position)}); break;
      case Kind::kMap: decoded.type = with_fields(field.type, {add_entries(type.element(), position)}); break;
      default: add_leaf(field, std::move(position), decoded);
    }
    return decoded;
  }

  TypePtr add_group(const TypePtr& type, Logical logical, const TreePosition& position) {
    schema_.elements.back().children = type->fields.size();
    schema_.elements.back().logical = logical;
    std::vector<Field> decoded;
    decoded.reserve(type->fields.size());
    for (const Field& child : type->fields) decoded.push_back(add_member(child, child.name, position));
    return with_fields(type, std::move(decoded));
  }

  Field add_member(const Field& field, const std::string& node_name, TreePosition position) {
    position.name += "." + node_name;
    return add_field(field, node_name, std::move(position));
  }

  /// Makes the last node a list or a map, whose one child is a repeated group.
  void add_repeated(Logical logical, const char* name, size_t children, TreePosition& position) {
    schema_.elements.back().children = 1;
    schema_.elements.back().logical = logical;
    schema_.elements.push_back({.name = name, .repetition = Repetition::kRepeated, .children = children});
    position.path.emplace_back(name);
    ++position.max_repetition;
    ++position.max_definition;
  }

  Field add_elements(const Field& element, TreePosition position) {
    add_repeated(Logical::kList, "list", 1, position);
    return add_field(element, "element", std::move(position));
  }

  Field add_entries(const Field& entry, TreePosition position) {
    add_repeated(Logical::kMap, "key_value", 2, position);
    Field key = entry.type->fields[0];
    key.type = with_nullable(key.type, false);
    std::vector<Field> decoded{add_member(key, "key", position), add_member(entry.type->fields[1], "value", position)};
    return {entry.name, with_fields(entry.type, std::move(decoded))};
  }

  void add_leaf(const Field& field, TreePosition position, Field& decoded) {
    SchemaElement& element = schema_.elements.back();
    element.type = stored_type(field.type, options_);
    const Storage storage = storage_of(*element.type, field.extension_name());
    element.physical = storage.physical;
    element.logical = storage.logical;
    element.is_utc = !element.type->zone.empty();
    restore_logical_type(field, element);
    if (storage.physical == Physical::kFixed) element.fixed_width = storage.width;

    Leaf leaf{.path = std::move(position.path),
              .name = std::move(position.name),
              .physical = storage.physical,
              .width = storage.width,
              .order = position.is_in_variant || has_no_bounds(element.logical) ? Order::kNone : storage.order,
              .max_repetition = position.max_repetition,
              .max_definition = position.max_definition};
    set_rescaling(field.type->unit, element.type->unit, leaf);
    choose_encoding(position.request, leaf);

    if (field.type->kind == Kind::kDecimal && leaf.holds_integers()) decoded.form.decimal_width = leaf.width;
    // That encoder checks only what a value does not share with the one before, which saves a pass over long prefixes.
    decoded.form.check_utf8 = leaf.encoding != Encoding::kDeltaByteArray;
    leaf.field = decoded;
    if (field.form.dictionary && leaf.physical == Physical::kByteArray && leaf.tries_dictionary) {
      leaf.declared_dictionary = field.form;
      decoded.form.dictionary = NumberType::kI32;
    }
    schema_.leaves.push_back(std::move(leaf));
  }

  void choose_encoding(Request* request, Leaf& leaf) const {
    if (request && suits(request->encoding, leaf, true)) {
      request->is_used = true;
      leaf.encoding = request->encoding;
    } else if (options_.encoding && suits(*options_.encoding, leaf, false)) {
      leaf.encoding = *options_.encoding;
    } else {
      leaf.tries_dictionary = options_.dictionary && leaf.physical != Physical::kBoolean;
    }
  }

  void check_requests() const {
    for (const auto& [name, encoding] : options_.column_encodings) {
      const Request& request = requests_.at(name);
      if (request.is_used) continue;
      if (request.is_found) fail(ErrorCode::kInvalidArgument, "column_encoding does not suit the type of \"{}\"", name);
      std::vector<std::string> names;
      names.reserve(schema_.leaves.size());
      for (const Leaf& leaf : schema_.leaves) names.push_back(leaf.name);
      fail(ErrorCode::kInvalidArgument, "column_encoding: there is no column \"{}\"{}", name,
           suggest_nearest(name, names));
    }
  }

  const Options& options_;
  std::unordered_map<std::string, Request> requests_;
  Schema schema_;
};

}  // namespace

Schema make_parquet_schema(const Field& table, const Options& options) {
  Schema schema = SchemaBuilder(options).build(with_stored_nullability(table));
  for (const ColumnPath& path : find_bloom_columns(table, options.bloom_filters)) {
    const std::string name = field_at(table, path).name;
    const TopColumn& column = schema.columns[path[0]];
    for (Leaf& leaf : std::span(schema.leaves).subspan(column.first_leaf, column.leaf_count)) {
      if (leaf.name == name && leaf.max_repetition == 0) leaf.has_bloom_filter = true;
    }
  }
  return schema;
}

}  // namespace tailrace::parquet
