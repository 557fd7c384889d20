#include "parquet/thrift.h"

#include "codecs/protobuf.h"

namespace tailrace::parquet {
namespace {

/// A step between ids, or the size of a list, shares a byte with the type if it is small enough.
constexpr int kGreatestNibble = 15;

char pack_nibbles(uint64_t high, ThriftWriter::Type type) {
  return static_cast<char>(high << 4 | static_cast<unsigned>(type));
}

}  // namespace

void ThriftWriter::boolean(int id, bool value) {
  // A field's value is added to its type, and an item is that sum alone.
  if (id == kItem) {
    bytes_.push_back(pack_nibbles(0, Type::kBool));
  } else {
    begin_field(id, Type::kBool);
  }
  if (!value) ++bytes_.back();
}

void ThriftWriter::i8(int id, int8_t value) {
  begin_field(id, Type::kI8);
  bytes_.push_back(value);
}

void ThriftWriter::bytes(int id, std::string_view value) {
  begin_field(id, Type::kBytes);
  varint(value.size());
  bytes_ += value;
}

std::string ThriftWriter::finish() {
  bytes_.push_back(0);
  return std::move(bytes_);
}

void ThriftWriter::begin_field(int id, Type type) {
  if (id == kItem) return;
  if (id - last_id_ <= kGreatestNibble) {
    bytes_.push_back(pack_nibbles(id - last_id_, type));
  } else {
    bytes_.push_back(pack_nibbles(0, type));
    varint(zigzag_encode(id));
  }
  last_id_ = id;
}

void ThriftWriter::begin_list(int id, Type type, uint64_t size) {
  begin_field(id, Type::kList);
  bytes_.push_back(pack_nibbles(std::min<uint64_t>(size, kGreatestNibble), type));
  if (size >= kGreatestNibble) varint(size);
}

void ThriftWriter::integer(int id, Type type, int64_t value) {
  begin_field(id, type);
  varint(zigzag_encode(value));
}

void ThriftWriter::varint(uint64_t value) {
  std::byte encoded[kMaxVarintBytes];
  bytes_ += text_of({encoded, put_varint(encoded, value)});
}

}  // namespace tailrace::parquet
