// Parquet's Variant encoding. Input is untrusted.
//
// A variant is two byte strings: its value, and metadata that lists the keys of the objects in it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/bytes.h"

namespace tailrace::variant {

/// The low two bits of a value's first byte. The other six give a primitive's type, a short string's length, or the
/// widths of a container's numbers.
enum class Basic : uint8_t { kPrimitive, kShortString, kObject, kArray };

enum class Primitive : uint8_t {
  kNull,
  kTrue,
  kFalse,
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kDouble,
  kDecimal4,
  kDecimal8,
  kDecimal16,
  kDate,
  kTimestampMicros,
  kLocalTimestampMicros,
  kFloat,
  kBinary,
  kString,
  kTimeMicros,
  kTimestampNanos,
  kLocalTimestampNanos,
  kUuid,
};

/// The keys in a metadata string, which is borrowed.
class Keys {
 public:
  explicit Keys(ByteSpan metadata);

  /// Both throw kCorrupt if there is no such key. The first id_of() builds an index.
  std::string_view name_of(uint32_t id) const;
  uint32_t id_of(std::string_view name);

 private:
  Bytes names_;
  Bytes offsets_;
  unsigned width_;
  uint32_t count_;
  std::unordered_map<std::string_view, uint32_t> ids_;
};

/// An object or an array, which is borrowed.
class Container {
 public:
  /// `value` starts with the container's first byte, and may go on past its end.
  explicit Container(Bytes value);

  bool is_object() const { return id_width_ != 0; }
  uint32_t size() const { return count_; }
  uint32_t key_id(uint32_t index) const;

  /// The members' values, in any order, and where one starts among them.
  Bytes values() const { return values_; }
  uint32_t start(uint32_t index) const;

 private:
  Bytes values_;
  Bytes ids_;
  Bytes offsets_;
  unsigned id_width_;
  unsigned offset_width_;
  uint32_t count_;
};

/// `payload` is the little-endian value, or for a decimal its scale and then its unscaled value.
void append_primitive(Primitive type, std::string_view payload, std::string& out);

/// For kString and kBinary.
void append_bytes(Primitive type, std::string_view bytes, std::string& out);

/// Appends an array whose items lie end to end in `items`, each from its place in `starts` on.
void append_array(const std::vector<uint64_t>& starts, std::string_view items, std::string& out);

class ObjectBuilder {
 public:
  explicit ObjectBuilder(Keys& keys) : keys_(keys) {}

  /// Takes over the fields of a value, which must be an object. They give way to fields that were added before.
  void add_fields_of(std::string_view object);

  void add_field(std::string_view name, std::string_view value);

  void finish(std::string& out);

 private:
  struct Member {
    std::string_view name;
    uint32_t id;
    uint64_t start;
  };

  Keys& keys_;
  std::vector<Member> members_;
  std::string values_;
};

}  // namespace tailrace::variant
