#pragma once

#include <algorithm>
#include <cstdint>

namespace tailrace {

/// The rows from `begin` up to, but not including, `end`.
struct RowRange {
  uint64_t begin = 0;
  uint64_t end = 0;

  uint64_t size() const { return end - begin; }
  bool empty() const { return end <= begin; }
  friend bool operator==(const RowRange&, const RowRange&) = default;
};

constexpr RowRange kAllRows{0, UINT64_MAX};

inline RowRange intersect(RowRange a, RowRange b) {
  const uint64_t begin = std::max(a.begin, b.begin);
  return {begin, std::max(begin, std::min(a.end, b.end))};
}

}  // namespace tailrace
