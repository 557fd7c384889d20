// Memory for data: Buffer shares finished bytes, and Vector fills new ones.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

#include "base/bytes.h"

namespace tailrace {

/// Bytes past the capacity of every Vector that a kernel may read or overwrite, so that it needs no scalar tail.
constexpr size_t kSlackBytes = 64;

/// Immutable bytes, and a share in whatever keeps them alive. Nothing is promised about the bytes past the end.
class Buffer {
 public:
  Buffer() = default;
  Buffer(ByteSpan bytes, std::shared_ptr<const void> owner) : bytes_(bytes), owner_(std::move(owner)) {}

  /// A copy that is aligned to 64.
  static Buffer copy_of(ByteSpan bytes);

  const std::byte* data() const { return bytes_.data(); }
  size_t size() const { return bytes_.size(); }
  bool empty() const { return bytes_.empty(); }
  ByteSpan span() const { return bytes_; }

  /// The bytes must be aligned for T.
  template <class T>
  std::span<const T> as() const {
    return {reinterpret_cast<const T*>(data()), size() / sizeof(T)};
  }

  /// Throws kCorrupt if the range is not inside.
  Buffer slice(uint64_t offset, uint64_t length) const {
    check_within("a buffer", size(), offset, length);
    return {bytes_.subspan(offset, length), owner_};
  }

  /// These bytes if they start at a multiple of `alignment`, and otherwise a copy that does.
  Buffer aligned(size_t alignment) const;

 private:
  ByteSpan bytes_;
  std::shared_ptr<const void> owner_;
};

/// Uninitialised bytes from the current Resources, aligned to 64 and followed by kSlackBytes.
std::shared_ptr<std::byte> allocate_bytes(uint64_t size);

/// Like std::vector for plain values, but its memory comes from the current Resources, is never zeroed, has kSlackBytes
/// after it, and can become a Buffer without a copy.
template <class T>
class Vector {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Vector() = default;
  /// The values are uninitialised.
  explicit Vector(size_t size) { resize(size); }
  Vector(size_t size, const T& value) { std::fill_n(extend(size), size, value); }
  Vector(Vector&& other) noexcept { swap(other); }
  Vector& operator=(Vector&& other) noexcept {
    Vector(std::move(other)).swap(*this);
    return *this;
  }

  T* data() { return reinterpret_cast<T*>(memory_.get()); }
  const T* data() const { return reinterpret_cast<const T*>(memory_.get()); }
  size_t size() const { return size_; }
  size_t capacity() const { return capacity_; }
  bool empty() const { return size_ == 0; }

  T& operator[](size_t index) { return data()[index]; }
  const T& operator[](size_t index) const { return data()[index]; }
  T& back() { return data()[size_ - 1]; }
  const T& back() const { return data()[size_ - 1]; }
  T* begin() { return data(); }
  T* end() { return data() + size_; }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size_; }
  ByteSpan bytes() const { return {memory_.get(), size_ * sizeof(T)}; }

  /// Makes room for exactly `capacity` values, unless there is already. Afterwards data() is never null.
  void reserve(size_t capacity) {
    if (capacity > capacity_ || !memory_) reallocate(capacity);
  }

  /// Makes room for `count` more values and returns where they go. They are no part of size() until resize().
  T* room_for(size_t count) {
    if (count > capacity_ - size_ || !memory_)
      reallocate(std::max<uint64_t>(saturating_add(size_, count), 2 * capacity_));
    return end();
  }

  /// Adds `count` uninitialised values and returns the first.
  T* extend(size_t count) {
    T* added = room_for(count);
    size_ += count;
    return added;
  }

  /// New values are left as they are: uninitialised, or as written after room_for().
  void resize(size_t size) {
    room_for(size - std::min(size, size_));
    size_ = size;
  }

  void clear() { size_ = 0; }
  void push_back(T value) { *extend(1) = value; }
  void append(std::span<const T> values) { copy_bytes(extend(values.size()), values.data(), values.size_bytes()); }

  /// Hands the values over, and leaves this empty.
  Buffer finish() {
    const ByteSpan finished = bytes();
    size_ = capacity_ = 0;
    return {finished, std::move(memory_)};
  }

 private:
  [[gnu::noinline]] void reallocate(size_t capacity) {
    std::shared_ptr<std::byte> larger = allocate_bytes(saturating_multiply(capacity, sizeof(T)));
    copy_bytes(larger.get(), memory_.get(), size_ * sizeof(T));
    memory_ = std::move(larger);
    capacity_ = capacity;
  }

  void swap(Vector& other) noexcept {
    memory_.swap(other.memory_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  std::shared_ptr<std::byte> memory_;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

}  // namespace tailrace
