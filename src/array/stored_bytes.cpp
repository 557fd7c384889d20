#include "array/stored_bytes.h"

namespace tailrace {

PagedRegion::PagedRegion(Buffer memory, Loader loader)
    : memory_(std::move(memory)),
      loader_(std::move(loader)),
      loaded_(ceil_div(memory_.size(), kPageBytes)),
      missing_(loaded_.size()) {}

PagedRegion::PagedRegion(FileBytes file, uint64_t offset, uint64_t size)
    : loaded_(ceil_div(size, kPageBytes)), missing_(loaded_.size()) {
  Vector<std::byte> memory(size);
  loader_ = [file = std::move(file), offset, start = memory.data()](Extent pages) {
    file.read_into(offset + pages.offset, {start + pages.offset, pages.length});
  };
  memory_ = memory.finish();
}

void PagedRegion::load(ByteSpan bytes) {
  if (bytes.empty()) return;
  const uint64_t start = bytes.data() - memory_.data();
  const uint64_t end = ceil_div(start + bytes.size(), kPageBytes);
  const std::lock_guard lock(mutex_);
  for (uint64_t page = start / kPageBytes; page < end; ++page) {
    if (loaded_[page]) continue;
    const uint64_t first = page;
    while (page < end && !loaded_[page]) ++page;
    const uint64_t length = std::min<uint64_t>(page * kPageBytes, memory_.size()) - first * kPageBytes;
    loader_({first * kPageBytes, length});
    for (uint64_t read = first; read < page; ++read) loaded_[read] = true;
    missing_ -= page - first;
  }
  if (missing_ == 0) complete_.store(true, std::memory_order_release);
}

StoredBytes StoredBytes::transient(Buffer bytes) {
  StoredBytes stored(std::move(bytes));
  stored.is_transient_ = true;
  return stored;
}

StoredBytes StoredBytes::slice(uint64_t offset, uint64_t length) const {
  StoredBytes part(bytes_.slice(offset, length));
  part.region_ = region_;
  part.is_transient_ = is_transient_;
  return part;
}

StoredBytes StoredBytes::aligned(size_t alignment) const {
  if (reinterpret_cast<uintptr_t>(bytes_.data()) % alignment == 0) return *this;
  return transient(Buffer::copy_of(read(0, size())));
}

}  // namespace tailrace
