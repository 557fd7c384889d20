// A flat layout's segment is one serialized array:
//
//   padding, buffer | padding, buffer | ... | the tree of encodings, as a FlatBuffer | its length, in 32 bits
#pragma once

#include "array/wrapper_array.h"
#include "encodings/node.h"
#include "vortex/file.h"
#include "vortex/layout.h"

namespace tailrace::vortex {

/// The tree of encodings over the bytes of a flat layout's segment, of which only the tail is read.
StoredNode parse_segment(const Footer& footer, const Layout& flat, const StoredBytes& bytes);

/// The array of a flat layout, and the bytes of its segment, which may not all have been read.
struct ParsedSegment {
  ParsedSegment(const StoredNode& tree, const Layout& flat, StoredBytes segment);

  void read_whole() const { bytes.read(0, bytes.size()); }

  ArrayPtr array;
  StoredBytes bytes;
};

/// The array in a segment. Nothing is read until rows are asked for; then all of it is, or only the pages that hold a
/// few rows.
class SegmentArray final : public WrapperArray {
 public:
  SegmentArray(std::shared_ptr<const File> file, const Layout& flat);

  ArrayPtr field(size_t index) const override;
  uint64_t chunk_end(uint64_t) const override { return size(); }

  std::string place() const override;

  const File& file() const { return *file_; }
  const Layout& layout() const { return flat_; }

  /// Whether rows have been asked for.
  bool is_open() const { return parsed_.peek() != nullptr; }

  /// Whether so many scattered rows would touch most of its pages.
  bool is_worth_reading_whole(uint64_t row_count) const;

 private:
  class FieldArray;

  const Array& target(uint64_t row_count) const override;

  std::shared_ptr<const File> file_;
  const Layout& flat_;
  Lazy<ParsedSegment> parsed_;
};

}  // namespace tailrace::vortex
