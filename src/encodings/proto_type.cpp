#include "encodings/proto_type.h"

#include "base/error.h"
#include "base/limits.h"
#include "codecs/protobuf.h"
#include "encodings/extension_type.h"

namespace tailrace {
namespace {

/// The fields of the oneof. Each holds a message of the type's parameters, of which the last is its nullability.
enum Tag : uint64_t {
  kNull = 1,
  kBool,
  kNumber,
  kDecimal,
  kUtf8,
  kBinary,
  kStruct,
  kList,
  kExtension,
  kFixedList,
  kVariant
};

/// The fields of those messages. Booleans, text, binary and variants are all "plain": they have only a nullability.
enum PlainTypeField : uint64_t { kPlainNullable = 1 };
enum NumberTypeField : uint64_t { kNumberKind = 1, kNumberNullable = 2 };
enum DecimalTypeField : uint64_t { kDecimalPrecision = 1, kDecimalScale = 2, kDecimalNullable = 3 };
enum StructTypeField : uint64_t { kStructNames = 1, kStructTypes = 2, kStructNullable = 3 };
enum ListTypeField : uint64_t { kListElement = 1, kListNullable = 2 };
enum ExtensionTypeField : uint64_t { kExtensionId = 1, kExtensionStorage = 2, kExtensionMetadata = 3 };
enum FixedListTypeField : uint64_t { kFixedListElement = 1, kFixedListSize = 2, kFixedListNullable = 3 };

TypePtr parse_type(ByteSpan message, unsigned depth);

TypePtr parse_struct(const ProtoReader& parameters, unsigned depth) {
  const std::vector<ProtoReader> names = parameters.messages(kStructNames);
  const std::vector<ProtoReader> types = parameters.messages(kStructTypes);
  if (names.size() != types.size()) fail_corrupt("a struct has {} names for {} types", names.size(), types.size());
  std::vector<Field> fields;
  fields.reserve(names.size());
  for (size_t i = 0; i < names.size(); ++i) {
    fields.push_back({std::string(text_of(names[i].span())), parse_type(types[i].span(), depth + 1)});
  }
  return struct_type(std::move(fields), parameters.integer(kStructNullable) != 0);
}

TypePtr parse_type(ByteSpan message, unsigned depth) {
  if (depth > limits::kTypeDepth) fail(ErrorCode::kLimit, "types nest over {} deep", limits::kTypeDepth);
  ProtoField member;
  ProtoReader(message).for_each([&](const ProtoField& field) { member = field; });
  if (member.wire != WireType::kBytes) fail_corrupt("a type is missing");
  const ProtoReader parameters(member.bytes);
  const auto flag = [&](uint64_t number) { return parameters.integer(number) != 0; };
  const auto small = [&](uint64_t number) { return static_cast<int32_t>(parameters.integer(number)); };
  const auto text = [&](uint64_t number) { return text_of(parameters.bytes(number)); };
  const auto nested = [&](uint64_t number) { return Field{"item", parse_type(parameters.bytes(number), depth + 1)}; };
  switch (member.number) {
    case kNull: return null_type();
    case kBool: return bool_type(flag(kPlainNullable));
    case kNumber:
      if (parameters.integer(kNumberKind) > static_cast<uint64_t>(NumberType::kF64)) {
        fail_corrupt("the number type {} is unknown", parameters.integer(kNumberKind));
      }
      return number_type(static_cast<NumberType>(small(kNumberKind)), flag(kNumberNullable));
    case kDecimal: return decimal_type(small(kDecimalPrecision), small(kDecimalScale), flag(kDecimalNullable));
    case kUtf8: return utf8_type(flag(kPlainNullable));
    case kBinary: return binary_type(flag(kPlainNullable));
    case kStruct: return parse_struct(parameters, depth);
    case kList: return list_type(nested(kListElement), flag(kListNullable));
    case kExtension:
      return extension_field(text(kExtensionId), text(kExtensionMetadata), nested(kExtensionStorage)).type;
    case kFixedList: return fixed_list_type(nested(kFixedListElement), small(kFixedListSize), flag(kFixedListNullable));
    case kVariant: return variant_type(flag(kPlainNullable));
    default: fail(ErrorCode::kUnsupported, "a variant cannot hold a type with the tag {}", member.number);
  }
}

}  // namespace

TypePtr parse_proto_type(ByteSpan message) { return parse_type(message, 0); }

}  // namespace tailrace
