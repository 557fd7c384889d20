// As much of Thrift as writing Parquet's metadata needs.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tailrace::parquet {

/// Writes one struct in Thrift's compact protocol. Fields are given by their ids, in ascending order; that of a
/// boolean is at most 15 above the one before.
class ThriftWriter {
 public:
  /// kItem in place of an id writes a value as an item of a list.
  static constexpr int kItem = 0;

  enum class Type : uint8_t { kBool = 1, kI8 = 3, kI32 = 5, kI64 = 6, kBytes = 8, kList = 9, kStruct = 12 };

  void boolean(int id, bool value);
  void i8(int id, int8_t value);
  void i32(int id, int64_t value) { integer(id, Type::kI32, value); }
  void i64(int id, uint64_t value) { integer(id, Type::kI64, static_cast<int64_t>(value)); }
  void bytes(int id, std::string_view value);

  template <class Enum>
  void enumeration(int id, Enum value) {
    i32(id, static_cast<int64_t>(value));
  }

  /// A struct or a union, whose fields `write_fields()` writes.
  template <class WriteFields>
  void structure(int id, WriteFields&& write_fields) {
    begin_field(id, Type::kStruct);
    const int outer_id = last_id_;
    last_id_ = 0;
    write_fields();
    bytes_.push_back(0);
    last_id_ = outer_id;
  }

  /// A union that holds the empty struct `member`.
  void choice(int id, int member) {
    structure(id, [&] { structure(member, [] {}); });
  }

  /// A list, for each of whose items `write_item(item)` writes one value with the id kItem.
  template <class Items, class WriteItem>
  void list(int id, Type type, const Items& items, WriteItem&& write_item) {
    begin_list(id, type, items.size());
    for (const auto& item : items) write_item(item);
  }

  /// A list of structs, whose fields `write_fields(item)` writes.
  template <class Items, class WriteFields>
  void structures(int id, const Items& items, WriteFields&& write_fields) {
    list(id, Type::kStruct, items, [&](const auto& item) { structure(kItem, [&] { write_fields(item); }); });
  }

  std::string finish();

 private:
  void begin_field(int id, Type type);
  void begin_list(int id, Type type, uint64_t size);
  void integer(int id, Type type, int64_t value);
  void varint(uint64_t value);

  std::string bytes_;
  int last_id_ = 0;
};

}  // namespace tailrace::parquet
