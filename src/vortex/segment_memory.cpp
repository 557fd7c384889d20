#include "vortex/segment_memory.h"

namespace tailrace::vortex {

SegmentMemory::SegmentMemory(FileBytes file, Extent extent, Reading reading)
    : file_(std::move(file)),
      file_offset_(extent.offset),
      sparse_(reading == Reading::kKeptPages ? SparseBytes::map(extent.length) : nullptr) {
  const std::shared_ptr<std::byte> memory =
      sparse_ ? std::shared_ptr<std::byte>(sparse_, sparse_->data()) : allocate_bytes(extent.length);
  start_ = memory.get();
  bytes_ = Buffer({start_, extent.length}, memory);
}

void SegmentMemory::read(Extent piece) const {
  file_.read_into(file_offset_ + piece.offset, {start_ + piece.offset, piece.length});
  if (sparse_) sparse_->count_written(piece.length);
}

}  // namespace tailrace::vortex
