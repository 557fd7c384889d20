#pragma once

#include <utility>

#include "tailrace/arrow_abi.h"

namespace tailrace {

/// Owns an ArrowSchema, ArrowArray or ArrowArrayStream, and releases it unless it has been moved out.
template <class Struct>
class CHandle {
 public:
  /// Empty, for a producer to fill through get().
  CHandle() = default;
  /// Moves `source` here, and marks it released.
  explicit CHandle(Struct* source) : struct_(*source) { source->release = nullptr; }
  CHandle(CHandle&& other) noexcept : CHandle(other.get()) {}
  CHandle& operator=(CHandle&& other) noexcept {
    std::swap(struct_, other.struct_);
    return *this;
  }
  ~CHandle() {
    if (struct_.release != nullptr) struct_.release(&struct_);
  }

  explicit operator bool() const { return struct_.release != nullptr; }
  Struct* get() { return &struct_; }
  Struct* operator->() { return &struct_; }
  const Struct* operator->() const { return &struct_; }
  const Struct& operator*() const { return struct_; }

  /// Hands the struct to a consumer, and leaves this empty.
  void move_to(Struct* out) { *out = std::exchange(struct_, Struct{}); }

 private:
  Struct struct_{};
};

}  // namespace tailrace
