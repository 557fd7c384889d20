// Parquet's Variant encoding, as far as it takes to put shredded values back together. Input is untrusted.
//
// A variant is two byte strings. The metadata lists the keys of its objects. The value starts with a byte whose low two
// bits say whether it is a primitive, a short string, an object or an array.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace tailrace::variant {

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

/// The keys of one metadata string, which must outlive this.
class Keys {
 public:
  explicit Keys(std::string_view metadata);

  std::string_view metadata() const { return metadata_; }

  /// Both throw kCorrupt if there is no such key.
  std::string_view name_of(uint32_t id) const;
  uint32_t id_of(std::string_view name) const;

 private:
  std::string_view metadata_;
  std::vector<std::string_view> names_;
  std::unordered_map<std::string_view, uint32_t> ids_;
};

/// `payload` is the little-endian value, or for a decimal its scale and then its unscaled value.
void append_primitive(Primitive type, std::string_view payload, std::string& out);

/// For kString and kBinary.
void append_bytes(Primitive type, std::string_view bytes, std::string& out);

/// Appends an array whose items lie end to end in `items`, each from its place in `starts` on.
void append_array(const std::vector<uint64_t>& starts, std::string_view items, std::string& out);

class ObjectBuilder {
 public:
  explicit ObjectBuilder(const Keys& keys) : keys_(keys) {}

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

  const Keys& keys_;
  std::vector<Member> members_;
  std::string values_;
};

}  // namespace tailrace::variant
