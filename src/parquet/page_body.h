// A page while it is being encoded.
#pragma once

#include <vector>

#include "base/buffer.h"

namespace tailrace::parquet {

/// The bytes of a page before compression. Small things are copied here, while long values stay where they are.
class PageBody {
 public:
  /// Values from this size on are worth borrowing: a sink takes them in a call of their own.
  static constexpr size_t kLongValue = 32 * kKiB;

  uint64_t size() const { return copied_.size() + borrowed_bytes_; }

  /// The copied bytes. What is appended to them comes after everything so far.
  Vector<std::byte>& tail() { return copied_; }

  void append_borrowed(Buffer bytes) {
    borrowed_bytes_ += bytes.size();
    borrowed_.push_back({copied_.size(), std::move(bytes)});
  }

  void append(const PageBody& other) {
    other.for_each_part([&](ByteSpan bytes) { copied_.append(bytes); },
                        [&](const Buffer& bytes) { append_borrowed(bytes); });
  }

  /// Goes through the bytes in order, and calls one function for copied stretches and another for borrowed ones.
  template <class OnCopied, class OnBorrowed>
  void for_each_part(OnCopied&& on_copied, OnBorrowed&& on_borrowed) const {
    size_t position = 0;
    for (const Borrowed& part : borrowed_) {
      on_copied(copied_.bytes().subspan(position, part.position - position));
      on_borrowed(part.bytes);
      position = part.position;
    }
    on_copied(copied_.bytes().subspan(position));
  }

  /// All the bytes in one piece, which copies any that were borrowed.
  ByteSpan joined() {
    if (borrowed_.empty()) return copied_.bytes();
    Vector<std::byte> whole;
    whole.reserve(size());
    for_each_part([&](ByteSpan bytes) { whole.append(bytes); }, [&](const Buffer& part) { whole.append(part.span()); });
    clear();
    copied_ = std::move(whole);
    return copied_.bytes();
  }

  void clear() {
    copied_.clear();
    borrowed_.clear();
    borrowed_bytes_ = 0;
  }

 private:
  struct Borrowed {
    size_t position;  // Among the copied bytes.
    Buffer bytes;
  };

  Vector<std::byte> copied_;
  std::vector<Borrowed> borrowed_;
  uint64_t borrowed_bytes_ = 0;
};

}  // namespace tailrace::parquet
