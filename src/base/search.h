#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

namespace tailrace {

/// How many of the ascending values are below `bound`. A binary search whose steps are no branches to mispredict.
template <class T>
size_t count_below(std::span<const T> values, uint64_t bound) {
  if (values.empty()) return 0;
  const T* first = values.data();
  for (size_t length = values.size(); length > 1; length -= length / 2) {
    first += first[length / 2 - 1] < bound ? length / 2 : 0;
  }
  return first - values.data() + (*first < bound);
}

/// Like count_below(), where the first `known` values are known to be below, and the answer is likely to be near them.
template <class T>
size_t count_below_from(std::span<const T> values, size_t known, uint64_t bound) {
  size_t step = 1;
  for (; known + step <= values.size() && values[known + step - 1] < bound; step *= 4) known += step;
  return known + count_below(values.subspan(known, std::min(step - 1, values.size() - known)), bound);
}

}  // namespace tailrace
