#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/numbers.h"

namespace tailrace {

using ByteSpan = std::span<const std::byte>;

inline ByteSpan bytes_of(std::string_view text) { return std::as_bytes(std::span(text)); }
inline std::string_view text_of(ByteSpan bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

[[noreturn]] void fail_overrun(const char* what, uint64_t size, uint64_t offset, uint64_t length);

/// Throws kCorrupt unless `length` bytes at `offset` lie within the `size` bytes of `what`.
inline void check_within(const char* what, uint64_t size, uint64_t offset, uint64_t length) {
  // Compared by subtraction, because offset + length can wrap.
  if (offset > size || length > size - offset) fail_overrun(what, size, offset, length);
}

/// A borrowed range of untrusted bytes. `what` names it in errors, for example "the footer".
class Bytes {
 public:
  Bytes(ByteSpan data, const char* what) : data_(data), what_(what) {}

  ByteSpan span() const { return data_; }
  size_t size() const { return data_.size(); }
  bool empty() const { return data_.empty(); }
  const char* what() const { return what_; }

  Bytes slice(uint64_t offset, uint64_t length) const {
    check_within(what_, data_.size(), offset, length);
    return {data_.subspan(offset, length), what_};
  }

  template <class T>
  T read(uint64_t offset) const {
    return load<T>(slice(offset, sizeof(T)).data_.data());
  }

  /// Removes the first `length` bytes and returns them.
  Bytes take(uint64_t length) {
    const Bytes front = slice(0, length);
    data_ = data_.subspan(length);
    return front;
  }

  template <class T>
  T take() {
    return load<T>(take(sizeof(T)).data_.data());
  }

 private:
  ByteSpan data_;
  const char* what_;
};

}  // namespace tailrace
