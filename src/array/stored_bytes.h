#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "base/buffer.h"
#include "base/file_bytes.h"

namespace tailrace {

/// A region of a file whose pages are loaded when first asked for, each at most once. Thread-safe.
class PagedRegion {
 public:
  static constexpr uint64_t kPageBytes = 4 * kKiB;

  /// Makes some whole pages of the region fit to be looked at, by reading them or testing them, or else throws.
  /// The last page of a region may be short. Calls never overlap.
  using Loader = std::function<void(Extent pages)>;

  PagedRegion(Buffer memory, Loader loader);

  /// Reads the pages from `file`.
  PagedRegion(FileBytes file, uint64_t offset, uint64_t size);

  /// All of the region, of which only what load() has covered may be looked at.
  const Buffer& memory() const { return memory_; }
  bool is_complete() const { return complete_.load(std::memory_order_acquire); }

  /// `bytes` lie within memory().
  void load(ByteSpan bytes);

 private:
  Buffer memory_;
  Loader loader_;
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
  explicit StoredBytes(std::shared_ptr<PagedRegion> region)
      : bytes_(region->memory()), region_(std::move(region)), is_transient_(true) {}

  /// Bytes in memory that nothing else needs once they are decoded, such as those of a file. See is_worth_sharing().
  static StoredBytes transient(Buffer bytes);

  uint64_t size() const { return bytes_.size(); }

  /// Whether all() needs no reading.
  bool is_resident() const { return !region_ || region_->is_complete(); }

  ByteSpan read(uint64_t offset, uint64_t length) const {
    check_within("a buffer", size(), offset, length);
    const ByteSpan range = bytes_.span().subspan(offset, length);
    if (!is_resident()) region_->load(range);
    return range;
  }

  /// Whether a result that needs only `length` of these bytes may keep all of them alive. If it always could, a few
  /// rows would hold on to a whole segment.
  bool is_worth_sharing(uint64_t length) const { return !is_transient_ || length >= size() / 8; }

  /// Like read(), for bytes that are kept. They are copied unless they are worth sharing.
  Buffer share(uint64_t offset, uint64_t length) const {
    const ByteSpan range = read(offset, length);
    return is_worth_sharing(length) ? bytes_.slice(offset, length) : Buffer::copy_of(range);
  }

  /// Never a copy.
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
  bool is_transient_ = false;
};

}  // namespace tailrace
