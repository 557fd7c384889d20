#include "codecs/protobuf.h"

#include "base/error.h"

namespace tailrace {
namespace {

void expect_wire(const ProtoField& field, WireType wire) {
  if (field.wire == wire) return;
  fail_corrupt("metadata field {} has wire type {}, expected {}", field.number, int(field.wire), int(wire));
}

}  // namespace

uint64_t take_varint(Bytes& bytes) {
  uint64_t value = 0;
  for (unsigned shift = 0; shift < 64; shift += 7) {
    const auto byte = bytes.take<uint8_t>();
    value |= uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return value;
  }
  fail_corrupt("{} has a varint of more than {} bytes", bytes.what(), kMaxVarintBytes);
}

ProtoField ProtoReader::take_field(Bytes& rest) {
  const uint64_t key = take_varint(rest);
  ProtoField field{.number = key >> 3, .wire = static_cast<WireType>(key & 7)};
  switch (field.wire) {
    case WireType::kVarint: field.value = take_varint(rest); break;
    case WireType::kFixed64: field.value = rest.take<uint64_t>(); break;
    case WireType::kFixed32: field.value = rest.take<uint32_t>(); break;
    case WireType::kBytes: field.bytes = rest.take(take_varint(rest)).span(); break;
    default: fail_corrupt("metadata field {} has the unknown wire type {}", field.number, key & 7);
  }
  return field;
}

std::optional<uint64_t> ProtoReader::optional_integer(uint64_t number) const {
  std::optional<uint64_t> found;
  for_each([&](const ProtoField& field) {
    if (field.number != number) return;
    expect_wire(field, WireType::kVarint);
    found = field.value;
  });
  return found;
}

std::optional<ByteSpan> ProtoReader::optional_bytes(uint64_t number) const {
  std::optional<ByteSpan> found;
  for_each([&](const ProtoField& field) {
    if (field.number != number) return;
    expect_wire(field, WireType::kBytes);
    found = field.bytes;
  });
  return found;
}

std::vector<uint64_t> ProtoReader::integers(uint64_t number) const {
  std::vector<uint64_t> values;
  for_each([&](const ProtoField& field) {
    if (field.number != number) return;
    if (field.wire == WireType::kVarint) return values.push_back(field.value);
    expect_wire(field, WireType::kBytes);
    for (Bytes packed(field.bytes, "a packed field"); !packed.empty();) values.push_back(take_varint(packed));
  });
  return values;
}

std::vector<ProtoReader> ProtoReader::messages(uint64_t number) const {
  std::vector<ProtoReader> found;
  for_each([&](const ProtoField& field) {
    if (field.number != number) return;
    expect_wire(field, WireType::kBytes);
    found.emplace_back(field.bytes);
  });
  return found;
}

ProtoWriter& ProtoWriter::present_integer(uint64_t number, uint64_t value) {
  key(number, WireType::kVarint);
  varint(value);
  return *this;
}

ProtoWriter& ProtoWriter::fixed32(uint64_t number, uint32_t value) {
  key(number, WireType::kFixed32);
  message_.append(reinterpret_cast<const char*>(&value), sizeof(value));
  return *this;
}

ProtoWriter& ProtoWriter::fixed64(uint64_t number, uint64_t value) {
  key(number, WireType::kFixed64);
  message_.append(reinterpret_cast<const char*>(&value), sizeof(value));
  return *this;
}

ProtoWriter& ProtoWriter::bytes(uint64_t number, std::string_view value) {
  key(number, WireType::kBytes);
  varint(value.size());
  message_ += value;
  return *this;
}

ProtoWriter& ProtoWriter::packed(uint64_t number, std::span<const uint64_t> values) {
  ProtoWriter list;
  for (const uint64_t value : values) list.varint(value);
  return bytes(number, list.message_);
}

void ProtoWriter::varint(uint64_t value) {
  std::byte encoded[kMaxVarintBytes];
  message_ += text_of({encoded, put_varint(encoded, value)});
}

}  // namespace tailrace
