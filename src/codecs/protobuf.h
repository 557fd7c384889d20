// Varints, and the fields of Protocol Buffers messages. There are no schemas: callers ask for fields by number.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/bytes.h"

namespace tailrace {

constexpr size_t kMaxVarintBytes = 10;

constexpr uint64_t zigzag_encode(int64_t value) { return static_cast<uint64_t>(value) << 1 ^ (value >> 63); }
constexpr int64_t zigzag_decode(uint64_t value) { return static_cast<int64_t>(value >> 1 ^ (0 - (value & 1))); }

/// Writes at most kMaxVarintBytes, and returns their end.
inline std::byte* put_varint(std::byte* out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) *out++ = static_cast<std::byte>(value | 0x80);
  *out++ = static_cast<std::byte>(value);
  return out;
}

/// Removes a varint from the front of `bytes`.
uint64_t take_varint(Bytes& bytes);

enum class WireType : uint8_t { kVarint = 0, kFixed64 = 1, kBytes = 2, kFixed32 = 5 };

struct ProtoField {
  uint64_t number = 0;
  WireType wire = WireType::kVarint;
  uint64_t value = 0;  ///< Unless the wire type is kBytes.
  ByteSpan bytes;      ///< If it is.
};

/// A borrowed, untrusted message. Every accessor walks through it, which suits the few bytes of array metadata.
/// A malformed message, or a field of the wrong wire type, is kCorrupt. Of a repeated single field the last counts.
class ProtoReader {
 public:
  explicit ProtoReader(ByteSpan message = {}) : message_(message) {}

  /// Calls `visit(const ProtoField&)` for every field, in order.
  template <class Visit>
  void for_each(Visit&& visit) const {
    for (Bytes rest(message_, "the metadata"); !rest.empty();) visit(take_field(rest));
  }

  std::optional<uint64_t> optional_integer(uint64_t number) const;
  std::optional<ByteSpan> optional_bytes(uint64_t number) const;

  /// An absent field is 0 or empty.
  uint64_t integer(uint64_t number) const { return optional_integer(number).value_or(0); }
  ByteSpan bytes(uint64_t number) const { return optional_bytes(number).value_or(ByteSpan()); }

  /// A repeated field. Integers may be packed or not.
  std::vector<uint64_t> integers(uint64_t number) const;
  std::vector<ProtoReader> messages(uint64_t number) const;

  ByteSpan span() const { return message_; }

 private:
  static ProtoField take_field(Bytes& rest);

  ByteSpan message_;
};

/// Builds a message. Calls can be chained.
class ProtoWriter {
 public:
  /// A plain field, which is left out if it is 0.
  ProtoWriter& integer(uint64_t number, uint64_t value) { return value == 0 ? *this : present_integer(number, value); }

  /// An optional field or a member of a oneof, which is written even if it is 0.
  ProtoWriter& present_integer(uint64_t number, uint64_t value);
  ProtoWriter& fixed32(uint64_t number, uint32_t value);
  ProtoWriter& fixed64(uint64_t number, uint64_t value);

  /// Bytes, a string or a nested message. Written even if empty.
  ProtoWriter& bytes(uint64_t number, std::string_view value);
  ProtoWriter& packed(uint64_t number, std::span<const uint64_t> values);

  std::string finish() { return std::move(message_); }

 private:
  void varint(uint64_t value);
  void key(uint64_t number, WireType wire) { varint(number << 3 | static_cast<uint64_t>(wire)); }

  std::string message_;
};

}  // namespace tailrace
