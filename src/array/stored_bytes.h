#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "base/buffer.h"
#include "base/file_bytes.h"

namespace tailrace {

/// A region of a file whose pages are read when first asked for, each at most once. Thread-safe.
class PagedRegion {
 public:
  PagedRegion(FileBytes file, uint64_t offset, uint64_t size);

  /// All of the region, of which only what load() has covered may be looked at.
  const Buffer& memory() const { return memory_; }
  bool is_complete() const { return complete_.load(std::memory_order_acquire); }

  /// `bytes` lie within memory().
  void load(ByteSpan bytes);

 private:
  FileBytes file_;
  uint64_t offset_;
  std::byte* pages_;
  Buffer memory_;
  std::mutex mutex_;
  std::vector<bool> loaded_;
  size_t missing_;
  std::atomic<bool> complete_ = false;
};

/// One buffer of an array. Its bytes are reached only by asking for a range, which is checked and, if the buffer lies
/// in a PagedRegion, read. So a few rows cost only the pages that hold them.
class StoredBytes {
 public:
  StoredBytes() = default;
  StoredBytes(Buffer bytes) : bytes_(std::move(bytes)) {}  // Implicit: bytes in memory are the usual case.
  explicit StoredBytes(std::shared_ptr<PagedRegion> region) : bytes_(region->memory()), region_(std::move(region)) {}

  uint64_t size() const { return bytes_.size(); }

  /// Whether all() needs no reading.
  bool is_resident() const { return !region_ || region_->is_complete(); }

  ByteSpan read(uint64_t offset, uint64_t length) const {
    check_within("a buffer", size(), offset, length);
    const ByteSpan range = bytes_.span().subspan(offset, length);
    if (!is_resident()) region_->load(range);
    return range;
  }

  /// Like read(), for bytes that are kept.
  Buffer share(uint64_t offset, uint64_t length) const {
    read(offset, length);
    return bytes_.slice(offset, length);
  }

  Buffer all() const { return share(0, size()); }

  /// Where byte 0 is or will be, for a kernel that follows offsets into ranges that have been read().
  const std::byte* base_unchecked() const { return bytes_.data(); }

  /// A part of this buffer. Reads nothing.
  StoredBytes slice(uint64_t offset, uint64_t length) const;

  /// These bytes if they start at a multiple of `alignment`, and otherwise a copy that does.
  StoredBytes aligned(size_t alignment) const;

 private:
  Buffer bytes_;
  std::shared_ptr<PagedRegion> region_;
};

}  // namespace tailrace
