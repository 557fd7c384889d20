// Ownership of the structs of Arrow's C interfaces.
#pragma once

#include <memory>
#include <utility>
#include <vector>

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

/// What the private data of an exported ArrowSchema or ArrowArray holds of the nodes below it. Those that a consumer
/// has moved out are not released with it.
template <class Struct>
struct CChildren {
  explicit CChildren(size_t count) : children(count) {
    pointers.reserve(count);
    for (CHandle<Struct>& child : children) pointers.push_back(child.get());
  }

  std::vector<CHandle<Struct>> children;
  std::vector<Struct*> pointers;
  CHandle<Struct> dictionary;
};

/// Makes `node`, which derives from CChildren, the private data of `out`, and fills in the members that concern it.
template <class Node, class Struct>
void hand_over(std::unique_ptr<Node> node, Struct* out) {
  out->n_children = static_cast<int64_t>(node->pointers.size());
  out->children = node->pointers.data();
  out->dictionary = node->dictionary ? node->dictionary.get() : nullptr;
  out->private_data = node.release();
  out->release = [](Struct* self) {
    delete static_cast<Node*>(self->private_data);
    self->release = nullptr;
  };
}

}  // namespace tailrace
