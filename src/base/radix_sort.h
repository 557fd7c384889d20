#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <span>

#include "base/buffer.h"

namespace tailrace {

/// A stable sort by the low `key_bits` of `key(value)`, in one pass for each of their bytes and with no branch to
/// mispredict. For fewer than 2^32 values.
template <class T, class Key>
void radix_sort(std::span<T> values, unsigned key_bits, const Key& key) {
  Vector<T> scratch(values.size());
  std::span<T> from = values;
  std::span<T> to = scratch;
  for (unsigned shift = 0; shift < key_bits; shift += 8) {
    const auto digit = [&](const T& value) { return static_cast<uint8_t>(key(value) >> shift); };
    std::array<uint32_t, 256> starts{};
    for (const T& value : from) ++starts[digit(value)];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
    for (const T& value : from) to[starts[digit(value)]++] = value;
    std::swap(from, to);
  }
  if (from.data() != values.data()) std::ranges::copy(from, values.begin());
}

}  // namespace tailrace
