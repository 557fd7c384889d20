#pragma once

#include <cstdint>

namespace tailrace {

/// Consecutive bytes of a file.
struct Extent {
  uint64_t offset = 0;
  uint64_t length = 0;

  uint64_t end() const { return offset + length; }
  bool contains(const Extent& other) const { return offset <= other.offset && other.end() <= end(); }
};

}  // namespace tailrace
