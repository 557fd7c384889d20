#include "array/stored_bytes.h"

namespace tailrace {
namespace {

constexpr uint64_t kPageBytes = 4 * kKiB;

}  // namespace

PagedRegion::PagedRegion(FileBytes file, uint64_t offset, uint64_t size)
    : file_(std::move(file)), offset_(offset), loaded_(ceil_div(size, kPageBytes)), missing_(loaded_.size()) {
  Vector<std::byte> pages(size);
  pages_ = pages.data();
  memory_ = pages.finish();
}

void PagedRegion::load(ByteSpan bytes) {
  if (bytes.empty()) return;
  const uint64_t start = bytes.data() - pages_;
  const uint64_t end = ceil_div(start + bytes.size(), kPageBytes);
  const std::lock_guard lock(mutex_);
  for (uint64_t page = start / kPageBytes; page < end; ++page) {
    if (loaded_[page]) continue;
    const uint64_t first = page;
    while (page < end && !loaded_[page]) ++page;
    const uint64_t length = std::min(page * kPageBytes, memory_.size()) - first * kPageBytes;
    file_.read_into(offset_ + first * kPageBytes, {pages_ + first * kPageBytes, length});
    for (uint64_t read = first; read < page; ++read) loaded_[read] = true;
    missing_ -= page - first;
  }
  if (missing_ == 0) complete_.store(true, std::memory_order_release);
}

StoredBytes StoredBytes::slice(uint64_t offset, uint64_t length) const {
  StoredBytes part(bytes_.slice(offset, length));
  part.region_ = region_;
  return part;
}

StoredBytes StoredBytes::aligned(size_t alignment) const {
  if (reinterpret_cast<uintptr_t>(bytes_.data()) % alignment == 0) return *this;
  return Buffer::copy_of(read(0, size()));
}

}  // namespace tailrace
