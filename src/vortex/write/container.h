// Everything in a file that is a FlatBuffer or locates one.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "encodings/node.h"
#include "tailrace/io.h"
#include "vortex/bloom_directory.h"
#include "vortex/write/layout_node.h"

namespace tailrace::vortex {

/// One column's entry in the file's statistics. Bounds are scalar messages, and empty if unknown.
struct StoredStatistics {
  std::string min;
  std::string max;
  bool min_is_exact = false;
  bool max_is_exact = false;
  std::optional<uint64_t> null_count;
  std::optional<uint64_t> nan_count;
};

/// Writes segments one after another, and then the end of the file that describes them.
class ContainerWriter {
 public:
  /// Writes nothing yet. `sink` must outlive it.
  explicit ContainerWriter(Sink& sink);
  ContainerWriter(const ContainerWriter&) = delete;
  ContainerWriter& operator=(const ContainerWriter&) = delete;
  ~ContainerWriter();

  /// Writes an array of `rows` rows as a segment. Throws kLimit if it is too large for one.
  LayoutNode write_segment(const StoredNode& array, uint64_t rows);

  /// Writes bytes that are no array as a segment, and returns its number.
  uint32_t write_raw_segment(ByteSpan bytes);

  void flush();

  /// `schema` is from stored_schema(). `arrow_schema` and `bloom_columns` are left out if they are empty.
  void finish(const Field& schema, const LayoutNode& layout, std::span<const StoredStatistics> statistics,
              std::string_view arrow_schema, std::span<const BloomColumn> bloom_columns);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace tailrace::vortex
