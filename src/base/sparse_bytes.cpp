#include "base/sparse_bytes.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/buffer.h"

namespace tailrace {
namespace {

/// A quarter of what Linux allows a process by default.
constexpr uint32_t kMostSparseMappings = 16'384;

std::atomic<uint32_t> sparse_mappings = 0;

}  // namespace

SparseBytes::SparseBytes(uint64_t size) : resources_(Resources::current()), size_(size + kSlackBytes) {}

std::shared_ptr<SparseBytes> SparseBytes::map(uint64_t size) {
  if (sparse_mappings >= kMostSparseMappings) return nullptr;
  std::shared_ptr<SparseBytes> bytes(new SparseBytes(size));
  void* start = mmap(nullptr, bytes->size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) return nullptr;
  bytes->data_ = static_cast<std::byte*>(start);
  ++sparse_mappings;
#ifdef MADV_NOHUGEPAGE
  madvise(start, bytes->size_, MADV_NOHUGEPAGE);
#endif
  return bytes;
}

SparseBytes::~SparseBytes() {
  if (data_ == nullptr) return;
  munmap(data_, size_);
  --sparse_mappings;
  resources_->counters().live_bytes -= written_;
}

void SparseBytes::count_written(uint64_t bytes) {
  static const auto page_bytes = static_cast<uint64_t>(sysconf(_SC_PAGESIZE));
  const uint64_t resident = round_up(bytes, page_bytes);
  written_ += resident;
  resources_->counters().live_bytes += resident;
}

}  // namespace tailrace
