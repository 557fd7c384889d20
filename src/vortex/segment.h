// A flat layout's segment is one serialized array:
//
//   padding, buffer | padding, buffer | ... | the tree of encodings, as a FlatBuffer | its length, in 32 bits
#pragma once

#include <mutex>

#include "array/wrapper_array.h"
#include "encodings/node.h"
#include "vortex/file.h"
#include "vortex/layout.h"

namespace tailrace::vortex {

/// The tree of encodings over the bytes of a flat layout's segment, of which only the tail is read.
StoredNode parse_segment(const Footer& footer, const Layout& flat, const StoredBytes& bytes);

/// The array in a segment. Nothing is read until rows are asked for; then all of it is, or only the pages that hold a
/// few rows.
class SegmentArray final : public WrapperArray {
 public:
  SegmentArray(std::shared_ptr<const File> file, const Layout& flat);

  /// Arranges for those of the segments that are yet to be read to be read together, as soon as one is needed.
  static void read_together(std::span<const std::shared_ptr<const SegmentArray>> segments);

  ArrayPtr field(size_t index) const override;
  uint64_t chunk_end(uint64_t) const override { return size(); }

 private:
  class FieldArray;
  struct Fetch;

  struct Loaded {
    ArrayPtr array;
    StoredBytes bytes;
  };

  const Array& target(uint64_t row_count) const override;
  std::string place() const override;
  StoredBytes read_bytes(bool whole) const;

  std::shared_ptr<const File> file_;
  const Layout& flat_;
  Lazy<Loaded> loaded_;

  mutable std::mutex mutex_;
  mutable bool claimed_ = false;  // It has been read, or is part of a fetch.
  mutable std::shared_ptr<const Fetch> fetch_;
  mutable size_t index_in_fetch_ = 0;
};

}  // namespace tailrace::vortex
