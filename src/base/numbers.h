// Small arithmetic, and loads and stores that need no alignment.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "base/assert.h"

namespace tailrace {

static_assert(std::endian::native == std::endian::little, "every format here is little-endian");

__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

constexpr uint64_t kKiB = uint64_t{1} << 10;
constexpr uint64_t kMiB = uint64_t{1} << 20;

constexpr uint64_t ceil_div(uint64_t value, uint64_t divisor) { return value / divisor + (value % divisor != 0); }
constexpr uint64_t round_up(uint64_t value, uint64_t multiple) { return ceil_div(value, multiple) * multiple; }

/// A word whose lowest `count` bits are set, for a count from 0 to 64.
constexpr uint64_t low_bits(unsigned count) { return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1; }

/// Sizes computed from untrusted counts stick at the greatest value, where any limit then refuses them.
constexpr uint64_t saturating_add(uint64_t a, uint64_t b) { return a + b < a ? UINT64_MAX : a + b; }
constexpr uint64_t saturating_multiply(uint64_t a, uint64_t b) {
  uint64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

template <class T>
T load(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof(T));
  return value;
}

template <class T>
void store(void* to, const T& value) {
  std::memcpy(to, &value, sizeof(T));
}

/// memcpy that allows null pointers when there is nothing to copy.
inline void copy_bytes(void* to, const void* from, size_t size) {
  if (size != 0) std::memcpy(to, from, size);
}

/// Calls `visit.operator()<U>()` with the unsigned type U of 1, 2, 4 or 8 bytes.
template <class Visit>
decltype(auto) visit_unsigned(unsigned width, Visit&& visit) {
  switch (width) {
    case 1: return visit.template operator()<uint8_t>();
    case 2: return visit.template operator()<uint16_t>();
    case 4: return visit.template operator()<uint32_t>();
    default: TAILRACE_ASSERT(width == 8); return visit.template operator()<uint64_t>();
  }
}

}  // namespace tailrace
