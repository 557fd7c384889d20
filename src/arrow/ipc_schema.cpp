#include "arrow/ipc_schema.h"

#include "arrow/extensions.h"
#include "arrow/ipc_flatbuffers.h"
#include "base/error.h"

namespace tailrace::ipc {
namespace {

using flatbuffers::FlatBufferBuilder;
using flatbuffers::Offset;
using Fields = flatbuffers::Vector<Offset<fb::Field>>;
using KeyValues = flatbuffers::Vector<Offset<fb::KeyValue>>;

// Each is in the order of its layouts.
constexpr fb::Type kUtf8Tags[] = {fb::Type::Utf8, fb::Type::LargeUtf8, fb::Type::Utf8View, fb::Type::LargeUtf8};
constexpr fb::Type kBinaryTags[] = {fb::Type::Binary, fb::Type::LargeBinary, fb::Type::BinaryView,
                                    fb::Type::LargeBinary};
constexpr fb::Type kListTags[] = {fb::Type::List, fb::Type::LargeList, fb::Type::ListView, fb::Type::LargeListView};

/// IPC counts units from seconds, and TimeUnit from nanoseconds.
constexpr int kFinestUnit = 3;

int checked_choice(int value, int last, const char* what) {
  if (value < 0 || value > last) fail_corrupt("the {} of an Arrow IPC type is {}, expected 0 to {}", what, value, last);
  return value;
}

TimeUnit read_unit(int unit) { return static_cast<TimeUnit>(kFinestUnit - checked_choice(unit, kFinestUnit, "unit")); }

NumberType read_integer(const fb::Int& type) {
  const int bits = type.bits();
  if (bits != 8 && bits != 16 && bits != 32 && bits != 64) fail_corrupt("an Arrow IPC integer has {} bits", bits);
  return type.is_signed() ? signed_type(bits / 8) : unsigned_type(bits / 8);
}

template <class Parameters>
const Parameters& parameters_of(const fb::Field& field) {
  if (field.type() == nullptr) fail_corrupt("an Arrow IPC field has no type");
  return *static_cast<const Parameters*>(field.type());
}

class SchemaReader {
 public:
  /// Fields can share a string, so that a small message could expand to any size.
  explicit SchemaReader(size_t flatbuffer_bytes) : text_budget_(64 * flatbuffer_bytes) {}

  std::vector<ArrowField> read_fields(const Fields* fields, unsigned depth) {
    std::vector<ArrowField> result;
    result.reserve(size_of(fields));
    for (size_t i = 0; i < size_of(fields); ++i) result.push_back(read_field(*fields->Get(i), depth));
    return result;
  }

  Metadata read_metadata(const KeyValues* entries) {
    Metadata metadata;
    for (size_t i = 0; i < size_of(entries); ++i) {
      metadata.emplace_back(read_text(entries->Get(i)->key()), read_text(entries->Get(i)->value()));
    }
    return metadata;
  }

 private:
  ArrowField read_field(const fb::Field& field, unsigned depth) {
    Field outline = read_outline(field);
    counter_.add(outline, depth);
    outline.name = read_text(field.name());
    outline.metadata = read_metadata(field.metadata());
    const fb::DictionaryEncoding* dictionary = field.dictionary();
    if (dictionary == nullptr) return read_values(field, std::move(outline), depth);
    const NumberType codes = dictionary->codes() != nullptr ? read_integer(*dictionary->codes()) : NumberType::kI32;
    ArrowField result = dictionary_field(outline, codes, dictionary->ordered(), read_values(field, outline, depth));
    result.dictionary_id = dictionary->id();
    return result;
  }

  ArrowField read_values(const fb::Field& field, Field outline, unsigned depth) {
    std::vector<ArrowField> children = read_fields(field.children(), depth + 1);
    if (field.type_type() == fb::Type::RunEnds) return run_ends_field(std::move(outline), std::move(children));
    ArrowField result = plain_field(std::move(outline), std::move(children));
    if (field.type_type() == fb::Type::Union) {
      const bool is_dense = checked_choice(parameters_of<fb::Union>(field).mode(), 1, "mode") == 1;
      result.layout = is_dense ? ArrowLayout::kDenseUnion : ArrowLayout::kSparseUnion;
    }
    if (field.type_type() == fb::Type::Int) result.layout = ArrowLayout::kFixed;  // Also one that is too wide to read.
    return result;
  }

  Field read_outline(const fb::Field& field) {
    const fb::Type tag = field.type_type();
    const bool nullable = field.nullable();
    for (size_t i = 0; i < std::size(kListTags); ++i) {
      const auto layout = static_cast<BytesLayout>(i);
      if (tag == kUtf8Tags[i]) return {.type = utf8_type(nullable), .form = {.bytes = layout}};
      if (tag == kBinaryTags[i]) return {.type = binary_type(nullable), .form = {.bytes = layout}};
      if (tag == kListTags[i]) return {.type = list_type({}, nullable), .form = {.list = static_cast<ListLayout>(i)}};
    }
    if (tag != fb::Type::Decimal) return {.type = read_type(field, nullable)};
    const auto& decimal = parameters_of<fb::Decimal>(field);
    return decimal_outline(decimal.precision(), decimal.scale(), decimal.bits(), nullable);
  }

  /// The types that have no form.
  TypePtr read_type(const fb::Field& field, bool nullable) {
    const auto fixed_size = [&] {
      return checked_choice(parameters_of<fb::FixedSize>(field).size(), INT32_MAX, "size");
    };
    switch (field.type_type()) {
      case fb::Type::Null: return null_type();
      case fb::Type::Bool:
      case fb::Type::RunEnds: return bool_type(nullable);  // The outline of run ends gives only their nullability.
      case fb::Type::Int: {
        const auto& integer = parameters_of<fb::Int>(field);
        // Polars has these, though Arrow does not.
        if (integer.bits() == 128) return unsupported_type(integer.is_signed() ? "int128" : "uint128");
        return number_type(read_integer(integer), nullable);
      }
      case fb::Type::Float: {
        constexpr NumberType kFloats[] = {NumberType::kF16, NumberType::kF32, NumberType::kF64};
        return number_type(kFloats[checked_choice(parameters_of<fb::Float>(field).precision(), 2, "size")], nullable);
      }
      case fb::Type::Date: {
        const bool in_days = checked_choice(parameters_of<fb::Date>(field).unit(), 1, "unit") == 0;
        return temporal_type(Kind::kDate, in_days ? TimeUnit::kDay : TimeUnit::kMilli, nullable);
      }
      case fb::Type::Time: {
        const auto& time = parameters_of<fb::Time>(field);
        TypePtr type = temporal_type(Kind::kTime, read_unit(time.unit()), nullable);
        if (std::cmp_not_equal(time.bits(), 8 * type->width())) {
          fail_corrupt("the Arrow IPC type {} claims {} bits", type->to_string(), time.bits());
        }
        return type;
      }
      case fb::Type::Timestamp: {
        const auto& timestamp = parameters_of<fb::Timestamp>(field);
        return temporal_type(Kind::kTimestamp, read_unit(timestamp.unit()), nullable, read_text(timestamp.zone()));
      }
      case fb::Type::Duration:
        return temporal_type(Kind::kDuration, read_unit(parameters_of<fb::Duration>(field).unit()), nullable);
      case fb::Type::Interval:
        return interval_type(4U << checked_choice(parameters_of<fb::Interval>(field).kind(), 2, "kind"), nullable);
      case fb::Type::FixedBinary: return fixed_binary_type(fixed_size(), nullable);
      case fb::Type::FixedList: return fixed_list_type({}, fixed_size(), nullable);
      case fb::Type::Map: return map_type({}, {}, parameters_of<fb::Map>(field).keys_sorted(), nullable);
      case fb::Type::Struct: return struct_type({}, nullable);
      case fb::Type::Union: return unsupported_type("union");
      default:
        // Its buffers could not be told from those of the next column, so it fails them all.
        fail(ErrorCode::kUnsupported, "the Arrow IPC type number {} is unknown", static_cast<int>(field.type_type()));
    }
  }

  std::string read_text(const flatbuffers::String* text) {
    if (text == nullptr) return {};
    if (text->size() > text_budget_) fail_corrupt("an Arrow IPC schema repeats its text beyond reason");
    text_budget_ -= text->size();
    return text->str();
  }

  FieldCounter counter_;
  uint64_t text_budget_;
};

class SchemaWriter {
 public:
  explicit SchemaWriter(FlatBufferBuilder& builder) : builder_(builder) {}

  Offset<Fields> write_fields(std::span<const Field> fields) {
    std::vector<Offset<fb::Field>> offsets;
    offsets.reserve(fields.size());
    for (const Field& field : fields) offsets.push_back(write_field(field));
    return builder_.CreateVector(offsets);
  }

  Offset<KeyValues> write_metadata(const Metadata& metadata) {
    if (metadata.empty()) return {};
    std::vector<Offset<fb::KeyValue>> offsets;
    for (const auto& [key, value] : metadata) {
      const auto key_offset = builder_.CreateString(key);
      offsets.push_back(fb::CreateKeyValue(builder_, key_offset, builder_.CreateString(value)));
    }
    return builder_.CreateVector(offsets);
  }

 private:
  Offset<fb::Field> write_field(const Field& field) {
    Offset<fb::DictionaryEncoding> dictionary;
    if (const std::optional<NumberType> codes = field.form.dictionary) {
      dictionary = fb::CreateDictionaryEncoding(builder_, next_id_++, write_integer(*codes), field.form.ordered);
    }
    const auto name = builder_.CreateString(field.name);
    const auto [tag, type] = write_type(field);
    const auto children = write_fields(arrow_children(field));
    const auto metadata = write_metadata(ipc_metadata(field));
    return fb::CreateField(builder_, name, field.type->nullable, tag, type, dictionary, children, metadata);
  }

  Offset<fb::Int> write_integer(NumberType number) {
    return fb::CreateInt(builder_, static_cast<int>(8 * width_of(number)), is_signed_integer(number));
  }

  std::pair<fb::Type, Offset<void>> write_type(const Field& field) {
    const Type& type = *field.type;
    const auto plain = [&](fb::Type tag) { return std::pair(tag, fb::CreatePlain(builder_).Union()); };
    const auto unit = static_cast<int16_t>(kFinestUnit - static_cast<int>(type.unit));
    const auto size = static_cast<int32_t>(type.fixed_size);
    const auto bits = static_cast<int32_t>(8 * field.width());
    switch (type.kind) {
      case Kind::kBool: return plain(fb::Type::Bool);
      case Kind::kNumber:
        if (is_integer(type.number)) return {fb::Type::Int, write_integer(type.number).Union()};
        return {fb::Type::Float, fb::CreateFloat(builder_, static_cast<int16_t>(bits / 32)).Union()};
      case Kind::kDecimal:
        return {fb::Type::Decimal, fb::CreateDecimal(builder_, type.precision, type.scale, bits).Union()};
      case Kind::kDate: return {fb::Type::Date, fb::CreateDate(builder_, type.unit != TimeUnit::kDay).Union()};
      case Kind::kTime: return {fb::Type::Time, fb::CreateTime(builder_, unit, bits).Union()};
      case Kind::kTimestamp: {
        const auto zone = type.zone.empty() ? Offset<flatbuffers::String>() : builder_.CreateString(type.zone);
        return {fb::Type::Timestamp, fb::CreateTimestamp(builder_, unit, zone).Union()};
      }
      case Kind::kDuration: return {fb::Type::Duration, fb::CreateDuration(builder_, unit).Union()};
      case Kind::kInterval:
        return {fb::Type::Interval, fb::CreateInterval(builder_, static_cast<int16_t>(size / 8)).Union()};
      case Kind::kUtf8: return plain(kUtf8Tags[static_cast<size_t>(field.form.bytes)]);
      case Kind::kBinary: return plain(kBinaryTags[static_cast<size_t>(field.form.bytes)]);
      case Kind::kFixedBinary: return {fb::Type::FixedBinary, fb::CreateFixedSize(builder_, size).Union()};
      case Kind::kList: return plain(kListTags[static_cast<size_t>(field.form.list)]);
      case Kind::kFixedList: return {fb::Type::FixedList, fb::CreateFixedSize(builder_, size).Union()};
      case Kind::kMap: return {fb::Type::Map, fb::CreateMap(builder_, type.keys_sorted).Union()};
      case Kind::kStruct:
      case Kind::kVariant: return plain(fb::Type::Struct);
      case Kind::kNull:
      case Kind::kUnsupported: break;
    }
    return plain(fb::Type::Null);
  }

  FlatBufferBuilder& builder_;
  int64_t next_id_ = 0;
};

}  // namespace

ArrowTable read_schema(const fb::Schema* schema, size_t flatbuffer_bytes) {
  if (schema == nullptr) fail_corrupt("the Arrow IPC schema is missing");
  if (schema->big_endian() != 0) fail(ErrorCode::kUnsupported, "big-endian Arrow IPC cannot be read");
  SchemaReader reader(flatbuffer_bytes);
  return {reader.read_fields(schema->fields(), 0), reader.read_metadata(schema->metadata())};
}

Offset<fb::Schema> write_schema(FlatBufferBuilder& builder, const Field& schema) {
  SchemaWriter writer(builder);
  const auto fields = writer.write_fields(schema.type->fields);
  return fb::CreateSchema(builder, 0, fields, writer.write_metadata(schema.metadata));
}

}  // namespace tailrace::ipc

namespace tailrace {

std::string serialize_ipc_schema(const Field& schema) {
  flatbuffers::FlatBufferBuilder builder;
  return ipc::frame_message(builder, ipc::fb::Header::Schema, ipc::write_schema(builder, schema).Union(), 0);
}

Field parse_ipc_schema(ByteSpan message) {
  Bytes bytes(message, "an Arrow IPC schema");
  const ipc::Verified<ipc::fb::Message> header(Buffer(ipc::take_framed(bytes), nullptr));
  return ipc::read_schema(header->header_as_Schema(), header.size()).schema;
}

}  // namespace tailrace
