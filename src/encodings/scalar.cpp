#include "encodings/scalar.h"

#include "array/bytes_builder.h"
#include "array/operators.h"
#include "array/plain.h"
#include "base/limits.h"
#include "encodings/serialize.h"

namespace tailrace {
namespace {

enum ScalarField : uint64_t {
  kNullField = 1,
  kBoolField,
  kSignedField,
  kUnsignedField,
  kF32Field,
  kF64Field,
  kTextField,
  kBytesField,
  kItemsField,
  kF16Field,
  kVariantField,
  kUnionField
};

/// Of the message in kItemsField.
enum ItemsField : uint64_t { kItemsValues = 1 };

/// The last of the known fields, as in any oneof.
ProtoField only_field(ByteSpan message) {
  constexpr WireType kWires[] = {WireType::kVarint,  WireType::kVarint,  WireType::kVarint, WireType::kVarint,
                                 WireType::kFixed32, WireType::kFixed64, WireType::kBytes,  WireType::kBytes,
                                 WireType::kBytes,   WireType::kVarint,  WireType::kBytes,  WireType::kBytes};
  ProtoField found;
  ProtoReader(message).for_each([&](const ProtoField& field) {
    if (field.number >= kNullField && field.number <= kUnionField) found = field;
  });
  if (found.number == 0) fail_corrupt("a scalar has no value");
  if (found.wire != kWires[found.number - 1]) fail_corrupt("a scalar's field {} has the wrong wire type", found.number);
  return found;
}

Int128 integer_of(const ProtoField& field) {
  if (field.number != kSignedField && field.number != kUnsignedField) {
    fail_corrupt("expected an integer scalar, found field {}", field.number);
  }
  return field.number == kSignedField ? Int128{zigzag_decode(field.value)} : Int128{field.value};
}

/// The bits of a fixed-width value, if the field suits the type.
std::optional<Int256> fixed_bits(const ProtoField& field, const Type& type, bool wrap) {
  if (type.has_integer()) {
    const Int128 value = integer_of(field);
    return wrap || holds(type.number, value) ? std::optional<Int256>(value) : std::nullopt;
  }
  if (type.has_float()) {
    const bool suits = type.number == NumberType::kF64 ? field.number == kF64Field
                       : type.number == NumberType::kF32
                           ? field.number == kF32Field
                           : (field.number == kF16Field || field.number == kUnsignedField) && field.value <= UINT16_MAX;
    return suits ? std::optional<Int256>(field.value) : std::nullopt;
  }
  const size_t width = field.bytes.size();
  if (type.kind != Kind::kDecimal || field.number != kBytesField || !std::has_single_bit(width) || width > 32) {
    return std::nullopt;
  }
  const Int256 value = Int256::from_bytes(field.bytes.data(), width);
  return value.fits(type.width()) ? std::optional(value) : std::nullopt;
}

void append_scalar(ByteSpan message, bool wrap, Builder& out);

/// Returns whether the items suit the type.
bool append_items(const std::vector<ProtoReader>& items, Builder& out) {
  const Type& type = *out.field().type;
  if (type.shape() == Shape::kList) {
    const auto size = static_cast<uint32_t>(items.size());
    Builder& elements = out.as<ListBuilder>().append_sizes({&size, 1});
    for (const ProtoReader& item : items) append_scalar(item.span(), false, elements);
    return true;
  }
  const bool is_struct = type.kind == Kind::kStruct;
  if (!is_struct && type.shape() != Shape::kFixedList) return false;
  if (items.size() != (is_struct ? type.fields.size() : type.fixed_size)) return false;
  auto& children = out.as<ChildrenBuilder>();
  children.begin_rows(1);
  for (size_t i = 0; i < items.size(); ++i) append_scalar(items[i].span(), false, children.child(is_struct ? i : 0));
  return true;
}

/// Returns whether the field suits the type.
bool append_value(const ProtoField& field, bool wrap, Builder& out) {
  const Type& type = *out.field().type;
  if (field.number == kNullField) {
    if (fixed_bytes_per_row(type) > limits::kValueBytes) fail(ErrorCode::kLimit, "a scalar takes over 4 GiB");
    out.mark_nulls(Bitmap(1, false).view());
    out.append_placeholders(1);
    return type.nullable;
  }
  if (field.number == kVariantField || field.number == kUnionField) {
    fail(ErrorCode::kUnsupported, "variant and union scalars are not supported");
  }
  switch (type.shape()) {
    case Shape::kBits: out.as<BitsBuilder>().append(Bitmap(1, field.value != 0)); return field.number == kBoolField;
    case Shape::kFixed: {
      const std::optional<Int256> bits = fixed_bits(field, type, wrap);
      if (bits) std::memcpy(out.as<FixedBuilder>().extend(1).data, bits->words.data(), type.width());
      return bits.has_value();
    }
    case Shape::kBytes:
      out.as<BytesBuilder>().append(text_of(field.bytes));
      return field.number == kTextField || field.number == kBytesField;
    default: return field.number == kItemsField && append_items(ProtoReader(field.bytes).messages(kItemsValues), out);
  }
}

void append_scalar(ByteSpan message, bool wrap, Builder& out) {
  const ProtoField field = only_field(message);
  if (!append_value(field, wrap, out)) {
    fail_corrupt("a scalar in field {} is no value of the type {}", field.number, out.field().type->to_string());
  }
}

std::string serialize_fixed(const std::byte* value, const Field& field) {
  const Type& type = *field.type;
  uint64_t bits = 0;
  if (type.kind == Kind::kDecimal) {
    const Int256 number = Int256::from_bytes(value, field.width());
    unsigned width = 1;
    while (!number.fits(width)) width *= 2;
    return ProtoWriter().bytes(kBytesField, {reinterpret_cast<const char*>(number.words.data()), width}).finish();
  }
  std::memcpy(&bits, value, std::min<size_t>(type.width(), sizeof(bits)));
  switch (type.number) {
    case NumberType::kF16: return ProtoWriter().present_integer(kF16Field, bits).finish();
    case NumberType::kF32: return ProtoWriter().fixed32(kF32Field, bits).finish();
    case NumberType::kF64: return ProtoWriter().fixed64(kF64Field, bits).finish();
    default: return serialize_integer(type.number, bits);
  }
}

bool is_null(ByteSpan message, const Type& type) { return type.nullable && only_field(message).number == kNullField; }

ArrayPtr parse_value(ByteSpan message, const TypePtr& type, bool wrap) {
  const Field as = transform_fields({.type = type}, [](Field& part) { part.form = {}; });
  const auto builder = Builder::make(as, 1);
  append_scalar(message, wrap, *builder);
  return column_array(builder->finish(), as);
}

}  // namespace

ArrayPtr parse_scalar(ByteSpan message, const TypePtr& type) {
  return is_null(message, *type) ? null_array(type, 1) : parse_value(message, type, false);
}

ArrayPtr parse_repeated_scalar(const Node& node) {
  const Buffer message = node.buffer(0).all();
  if (is_null(message.span(), *node.type())) return null_array(node.type(), node.size());
  return repeat(parse_value(message.span(), node.type(), node.wraps()), node.size());
}

Int128 parse_integer_scalar(ByteSpan message) { return integer_of(only_field(message)); }

bool holds(NumberType type, const Int256& value) {
  if (!is_unsigned(type)) return value.fits(width_of(type));
  return !value.is_negative() && value <= Int256(low_bits(8 * width_of(type)));
}

std::string serialize_integer(NumberType type, uint64_t bits) {
  const unsigned spare = 64 - 8 * width_of(type);
  if (is_unsigned(type)) return ProtoWriter().present_integer(kUnsignedField, bits << spare >> spare).finish();
  return ProtoWriter()
      .present_integer(kSignedField, zigzag_encode(static_cast<int64_t>(bits << spare) >> spare))
      .finish();
}

std::string serialize_scalar(const Column& column, uint64_t row, const Field& field) {
  const Type& type = *field.type;
  if (!column.is_valid(row)) return ProtoWriter().present_integer(kNullField, 0).finish();
  ProtoWriter items;
  switch (type.shape()) {
    case Shape::kBits: return ProtoWriter().present_integer(kBoolField, column.bits()[row]).finish();
    case Shape::kFixed: return serialize_fixed(column.values.data() + row * field.width(), field);
    case Shape::kBytes:
      return ProtoWriter().bytes(type.kind == Kind::kUtf8 ? kTextField : kBytesField, column.string_at(row)).finish();
    case Shape::kStruct:
      for (size_t i = 0; i < type.fields.size(); ++i) {
        items.bytes(kItemsValues, serialize_scalar(column.children[i], row, type.fields[i]));
      }
      break;
    default: {
      const bool is_fixed = type.shape() == Shape::kFixedList;
      const uint64_t end = is_fixed ? (row + 1) * type.fixed_size : column.offset_at(row + 1);
      for (uint64_t i = is_fixed ? row * type.fixed_size : column.offset_at(row); i < end; ++i) {
        items.bytes(kItemsValues, serialize_scalar(column.children[0], i, type.element()));
      }
    }
  }
  return ProtoWriter().bytes(kItemsField, items.finish()).finish();
}

}  // namespace tailrace
