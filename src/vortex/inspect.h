// Where the bytes of a Vortex file go.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tailrace::vortex {

class File;

struct ColumnStorage {
  /// Of all its segments, dictionaries and zone maps included.
  uint64_t bytes = 0;
  /// The ids of the array encodings that hold its values, such as "vortex.fsst", those with the most bytes first.
  std::vector<std::string> encodings;
};

/// One node of the layout tree.
struct LayoutSummary {
  /// Its role in its parent, such as a field's name, "zones" or a chunk's number. Empty for the root.
  std::string name;
  /// Such as "vortex.chunked".
  std::string layout;
  uint64_t rows = 0;
  /// Of its segments and those of its descendants.
  uint64_t bytes = 0;
  /// Of a flat layout: its tree of array encodings, such as "vortex.alp(fastlanes.bitpacked)".
  std::string encoding;
  /// Why it cannot be read, if it cannot. The other members then hold what is known.
  std::string problem;
  std::vector<LayoutSummary> children;
};

struct Storage {
  /// One for each column of the schema.
  std::vector<ColumnStorage> columns;
  LayoutSummary layout;
};

/// Reads the tail of every segment, and decodes no values.
Storage inspect(const File& file);

}  // namespace tailrace::vortex
