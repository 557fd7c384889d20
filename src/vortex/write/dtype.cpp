#include "vortex/write/dtype.h"

#include "vortex/format_generated.h"

namespace tailrace::vortex {
namespace {

using flatbuffers::FlatBufferBuilder;
using DTypeOffset = flatbuffers::Offset<fb::DType>;

DTypeOffset add_dtype(FlatBufferBuilder& builder, const Type& type);

template <class Member>
DTypeOffset wrap(FlatBufferBuilder& builder, flatbuffers::Offset<Member> member) {
  return fb::CreateDType(builder, fb::AnyTypeTraits<Member>::enum_value, member.Union());
}

DTypeOffset add_number(FlatBufferBuilder& builder, const Type& type) {
  return wrap(builder, fb::CreatePrimitiveType(builder, static_cast<uint8_t>(type.number), type.nullable));
}

DTypeOffset add_fixed_list(FlatBufferBuilder& builder, const Type& type) {
  const DTypeOffset element = add_dtype(builder, *type.element().type);
  return wrap(builder, fb::CreateFixedSizeListType(builder, element, type.fixed_size, type.nullable));
}

DTypeOffset add_extension(FlatBufferBuilder& builder, const char* id, DTypeOffset storage,
                          const std::vector<uint8_t>& metadata) {
  return wrap(builder, fb::CreateExtensionTypeDirect(builder, id, storage, &metadata));
}

DTypeOffset add_temporal(FlatBufferBuilder& builder, const char* id, const Type& type) {
  std::vector<uint8_t> metadata{static_cast<uint8_t>(type.unit)};
  if (type.kind == Kind::kTimestamp) {
    metadata.push_back(type.zone.size() % 256);
    metadata.push_back(type.zone.size() / 256);
    metadata.insert(metadata.end(), type.zone.begin(), type.zone.end());
  }
  return add_extension(builder, id, add_number(builder, type), metadata);
}

DTypeOffset add_struct(FlatBufferBuilder& builder, const Type& type) {
  std::vector<flatbuffers::Offset<flatbuffers::String>> names;
  std::vector<DTypeOffset> types;
  for (const Field& field : type.fields) {
    names.push_back(builder.CreateString(field.name));
    types.push_back(add_dtype(builder, *field.type));
  }
  return wrap(builder, fb::CreateStructTypeDirect(builder, &names, &types, type.nullable));
}

DTypeOffset add_map(FlatBufferBuilder& builder, const Type& type) {
  const std::vector<Field>& pair = type.element().type->fields;
  const DTypeOffset key = add_dtype(builder, *pair[0].type);
  const DTypeOffset value = add_dtype(builder, *pair[1].type);
  return wrap(builder, fb::CreateMapType(builder, key, value, type.keys_sorted, type.nullable));
}

DTypeOffset add_dtype(FlatBufferBuilder& builder, const Type& type) {
  switch (type.kind) {
    case Kind::kNull: return wrap(builder, fb::CreateNullType(builder));
    case Kind::kBool: return wrap(builder, fb::CreateBoolType(builder, type.nullable));
    case Kind::kDecimal:
      return wrap(builder, fb::CreateDecimalType(builder, type.precision, type.scale, type.nullable));
    case Kind::kDate: return add_temporal(builder, "vortex.date", type);
    case Kind::kTime: return add_temporal(builder, "vortex.time", type);
    case Kind::kTimestamp: return add_temporal(builder, "vortex.timestamp", type);
    case Kind::kUtf8: return wrap(builder, fb::CreateUtf8Type(builder, type.nullable));
    case Kind::kBinary: return wrap(builder, fb::CreateBinaryType(builder, type.nullable));
    case Kind::kFixedBinary: return add_extension(builder, "vortex.uuid", add_fixed_list(builder, type), {});
    case Kind::kList:
      return wrap(builder, fb::CreateListType(builder, add_dtype(builder, *type.element().type), type.nullable));
    case Kind::kFixedList: return add_fixed_list(builder, type);
    case Kind::kMap: return add_map(builder, type);
    case Kind::kStruct: return add_struct(builder, type);
    case Kind::kVariant: return wrap(builder, fb::CreateVariantType(builder, type.nullable));
    default: return add_number(builder, type);
  }
}

}  // namespace

void build_dtype(FlatBufferBuilder& builder, const Field& schema) { builder.Finish(add_dtype(builder, *schema.type)); }

}  // namespace tailrace::vortex
