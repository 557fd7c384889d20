#include "parquet/read/thrift_reader.h"

#include "base/error.h"
#include "parquet/read/limits.h"

namespace tailrace::parquet::read {

std::optional<bool> ThriftReader::boolean() {
  if (type_ != kTrue && type_ != kFalse && type_ != kBooleanItem) return std::nullopt;
  const uint8_t type = std::exchange(type_, kNothing);
  return (type == kBooleanItem ? take_byte() : type) == kTrue;
}

std::optional<std::string_view> ThriftReader::bytes() {
  if (type_ != kBytes) return std::nullopt;
  type_ = kNothing;
  const uint64_t size = take_varint();
  return std::string_view(reinterpret_cast<const char*>(take_bytes(size)), size);
}

int64_t ThriftReader::member() {
  int64_t found = 0;
  structure([&](int64_t id) { found = id; });
  return found;
}

uint64_t ThriftReader::take_long_varint(uint8_t first) {
  uint64_t value = first & 0x7FU;
  for (unsigned shift = 7; shift < 64; shift += 7) {
    const uint8_t byte = take_byte();
    value |= uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return value;
  }
  fail_corrupt("{} has a number of over 64 bits at byte {}", what_, position());
}

ThriftReader::ListHead ThriftReader::take_list_head() {
  const uint8_t head = take_byte();
  const uint64_t count = head / 16 == 15 ? take_varint() : head / 16;
  if (count > static_cast<uint64_t>(end_ - next_)) fail_short();  // Every item takes a byte.
  return {item_type(head % 16), count};
}

const uint8_t* ThriftReader::take_bytes(uint64_t count) {
  if (count > static_cast<uint64_t>(end_ - next_)) fail_short();
  return std::exchange(next_, next_ + count);
}

/// Most of a wide footer is skipped, so this part is kept small enough to be inlined in the loops of skip_other().
[[gnu::always_inline]] inline void ThriftReader::skip(uint8_t type, unsigned depth) {
  if (type >= kI16 && type <= kI64) {
    while (take_byte() >= 0x80) continue;
  } else if (type == kBytes) {
    take_bytes(take_varint());
  } else if (type != kTrue && type != kFalse) {
    skip_other(type, depth);
  }
}

void ThriftReader::skip_value() { skip(type_, 0); }

void ThriftReader::skip_other(uint8_t type, unsigned depth) {
  if (depth >= limits::kThriftDepth) {
    fail(ErrorCode::kLimit, "{} is nested deeper than the limit of {} levels", what_, limits::kThriftDepth);
  }
  switch (type) {
    case kBooleanItem:
    case kI8: take_byte(); break;
    case kDouble: take_bytes(8); break;
    case kUuid: take_bytes(16); break;
    case kStruct:
      for (uint8_t head = take_byte(); head != 0; head = take_byte()) {
        if (head < 16) take_varint();
        skip(head % 16, depth + 1);
      }
      break;
    case kList:
    case kSet: {
      const ListHead head = take_list_head();
      for (uint64_t i = 0; i < head.count; ++i) skip(head.type, depth + 1);
      break;
    }
    case kMap: {
      const uint64_t count = take_varint();
      const uint8_t types = count == 0 ? 0 : take_byte();
      for (uint64_t i = 0; i < count; ++i) {
        skip(item_type(types / 16), depth + 1);
        skip(item_type(types % 16), depth + 1);
      }
      break;
    }
    default: fail_corrupt("{} has the unknown Thrift type {} at byte {}", what_, type, position());
  }
}

void ThriftReader::fail_short() {
  ran_out_ = true;
  fail_corrupt("{} ends in the middle of a value, after {} bytes", what_, end_ - begin_);
}

}  // namespace tailrace::parquet::read
