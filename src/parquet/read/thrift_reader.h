// Reading Thrift's compact protocol from untrusted bytes. parquet/thrift.h writes it.
#pragma once

#include <optional>
#include <string_view>
#include <utility>

#include "base/bytes.h"
#include "codecs/protobuf.h"

namespace tailrace::parquet::read {

/// A cursor that stands before one value, at first a struct. It allocates nothing.
///
/// Each function reads that value if it is of the function's type. Otherwise it reads nothing, as Thrift prescribes.
/// A field or item that is left unread is skipped.
class ThriftReader {
 public:
  /// `what` names the bytes in errors, for example "the footer".
  ThriftReader(ByteSpan bytes, const char* what)
      : begin_(reinterpret_cast<const uint8_t*>(bytes.data())),
        next_(begin_),
        end_(begin_ + bytes.size()),
        what_(what) {}

  /// How many bytes have been read.
  size_t position() const { return next_ - begin_; }

  /// After an error: whether more bytes might have avoided it.
  bool ran_out() const { return ran_out_; }

  std::optional<bool> boolean();
  std::optional<std::string_view> bytes();

  /// Of any width, or an enumeration.
  std::optional<int64_t> integer() {
    if (type_ < kI8 || type_ > kI64) return std::nullopt;
    if (std::exchange(type_, kNothing) == kI8) return static_cast<int8_t>(take_byte());
    return take_zigzag();
  }

  /// Calls `on_field(id)` before each field of a struct or a union.
  template <class OnField>
  void structure(OnField&& on_field) {
    if (type_ != kStruct) return;
    int64_t id = 0;
    for (uint8_t head = take_byte(); head != 0; head = take_byte()) {
      id = head >= 16 ? id + head / 16 : static_cast<int16_t>(take_zigzag());
      type_ = head % 16;
      on_field(id);
      skip_unread();
    }
    type_ = kNothing;
  }

  /// Calls `on_item()` before each item of a list. Returns whether the value was a list.
  template <class OnItem>
  bool list(OnItem&& on_item) {
    if (type_ != kList) return false;
    const auto [type, count] = take_list_head();
    for (uint64_t i = 0; i < count; ++i) {
      type_ = type;
      on_item();
      skip_unread();
    }
    type_ = kNothing;
    return true;
  }

  /// The id of the member that a union holds, or 0.
  int64_t member();

 private:
  /// A boolean field is its type, kTrue or kFalse. A boolean item is a byte, and so is given a type of its own here.
  enum : uint8_t { kTrue = 1, kFalse, kI8, kI16, kI32, kI64, kDouble, kBytes, kList, kSet, kMap, kStruct, kUuid };
  enum : uint8_t { kBooleanItem = 16, kNothing };

  struct ListHead {
    uint8_t type;
    uint64_t count;
  };

  uint8_t take_byte() {
    if (next_ == end_) fail_short();
    return *next_++;
  }

  uint64_t take_varint() {
    const uint8_t first = take_byte();
    return first < 0x80 ? first : take_long_varint(first);
  }

  int64_t take_zigzag() { return zigzag_decode(take_varint()); }

  void skip_unread() {
    if (type_ != kNothing) skip_value();
  }

  static uint8_t item_type(uint8_t type) { return type == kTrue || type == kFalse ? uint8_t{kBooleanItem} : type; }

  uint64_t take_long_varint(uint8_t first);
  ListHead take_list_head();
  const uint8_t* take_bytes(uint64_t count);
  void skip_value();
  inline void skip(uint8_t type, unsigned depth);
  void skip_other(uint8_t type, unsigned depth);
  [[noreturn]] void fail_short();

  const uint8_t* begin_;
  const uint8_t* next_;
  const uint8_t* end_;
  const char* what_;
  uint8_t type_ = kStruct;  // Of the value that the cursor stands before.
  bool ran_out_ = false;
};

}  // namespace tailrace::parquet::read
