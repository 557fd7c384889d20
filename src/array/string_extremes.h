// The least and the greatest of some strings, as far as statistics need them.
#pragma once

#include <string_view>

#include "base/numbers.h"
#include "values/short_bounds.h"

namespace tailrace {

/// Each is cut to one byte more than a stored bound has, which tells that the value was longer.
struct StringExtremes {
  std::string_view min;
  std::string_view max;
};

/// The first eight bytes as a number that orders as they do.
inline uint64_t head_of(std::string_view value) {
  uint64_t head = 0;
  if (value.size() >= sizeof(head)) [[likely]] {
    head = load<uint64_t>(value.data());
  } else {
    copy_bytes(&head, value.data(), value.size());
  }
  return __builtin_bswap64(head);
}

/// Of `value_at(0)` to `value_at(count - 1)`, which are at least one, compared as unsigned bytes.
template <class ValueAt>
StringExtremes find_string_extremes(uint64_t count, const ValueAt& value_at) {
  std::string_view min = value_at(0).substr(0, kBoundBytes + 1);
  std::string_view max = min;
  uint64_t min_head = head_of(min);
  uint64_t max_head = min_head;
  for (uint64_t i = 1; i < count; ++i) {
    const std::string_view whole = value_at(i);
    // The head places most values between the extremes, without a call to compare the rest.
    const uint64_t head = head_of(whole);
    if (head > min_head && head < max_head) continue;
    const std::string_view value = whole.substr(0, kBoundBytes + 1);
    if (head >= max_head && value > max) {
      max = value;
      max_head = head;
    } else if (head <= min_head && value < min) {
      min = value;
      min_head = head;
    }
  }
  return {min, max};
}

}  // namespace tailrace
