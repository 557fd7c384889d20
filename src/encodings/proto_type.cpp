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

TypePtr parse_type(ByteSpan message, unsigned depth);

TypePtr parse_struct(const ProtoReader& parameters, unsigned depth) {
  const std::vector<ProtoReader> names = parameters.messages(1);
  const std::vector<ProtoReader> types = parameters.messages(2);
  if (names.size() != types.size()) fail_corrupt("a struct has {} names for {} types", names.size(), types.size());
  std::vector<Field> fields;
  fields.reserve(names.size());
  for (size_t i = 0; i < names.size(); ++i) {
    fields.push_back({std::string(text_of(names[i].span())), parse_type(types[i].span(), depth + 1)});
  }
  return struct_type(std::move(fields), parameters.integer(3) != 0);
}

TypePtr parse_type(ByteSpan message, unsigned depth) {
  if (depth > limits::kTypeDepth) fail(ErrorCode::kLimit, "types nest over {} deep", limits::kTypeDepth);
  ProtoField member;
  ProtoReader(message).for_each([&](const ProtoField& field) { member = field; });
  if (member.wire != WireType::kBytes) fail_corrupt("a type is missing");
  const ProtoReader parameters(member.bytes);
  const auto flag = [&](uint64_t number) { return parameters.integer(number) != 0; };
  const auto small = [&](uint64_t number) { return static_cast<int32_t>(parameters.integer(number)); };
  const auto nested = [&](uint64_t number) { return Field{"item", parse_type(parameters.bytes(number), depth + 1)}; };
  switch (member.number) {
    case kNull: return null_type();
    case kBool: return bool_type(flag(1));
    case kNumber:
      if (parameters.integer(1) > static_cast<uint64_t>(NumberType::kF64)) {
        fail_corrupt("the number type {} is unknown", parameters.integer(1));
      }
      return number_type(static_cast<NumberType>(small(1)), flag(2));
    case kDecimal: return decimal_type(small(1), small(2), flag(3));
    case kUtf8: return utf8_type(flag(1));
    case kBinary: return binary_type(flag(1));
    case kStruct: return parse_struct(parameters, depth);
    case kList: return list_type(nested(1), flag(2));
    case kExtension: return extension_field(text_of(parameters.bytes(1)), text_of(parameters.bytes(3)), nested(2)).type;
    case kFixedList: return fixed_list_type(nested(1), small(2), flag(3));
    case kVariant: return variant_type(flag(1));
    default: fail(ErrorCode::kUnsupported, "a variant cannot hold a type with the tag {}", member.number);
  }
}

}  // namespace

TypePtr parse_proto_type(ByteSpan message) { return parse_type(message, 0); }

}  // namespace tailrace
