// How much of a segment is read, and into what.
#pragma once

#include "base/file_bytes.h"
#include "base/sparse_bytes.h"

namespace tailrace::vortex {

enum class Reading : uint8_t {
  kWhole,      ///< All of the segment will be wanted.
  kPages,      ///< A local file's pages are read on demand.
  kKeptPages,  ///< The same, for a segment that is kept: the pages that are never read take no memory.
};

/// Room for an extent of a file, which is read into it piece by piece. Copies share it.
class SegmentMemory {
 public:
  SegmentMemory(FileBytes file, Extent extent, Reading reading);

  /// Only what read() has covered may be looked at.
  const Buffer& bytes() const { return bytes_; }

  /// Counts from the extent's start. Calls for the same bytes must not overlap in time.
  void read(Extent piece) const;

 private:
  FileBytes file_;
  uint64_t file_offset_;
  std::shared_ptr<SparseBytes> sparse_;
  std::byte* start_;
  Buffer bytes_;
};

}  // namespace tailrace::vortex
