#include "kernels/integers.h"

#include <algorithm>
#include <limits>
#include <type_traits>
#include <utility>

#include "base/numbers.h"
#include "kernels/prefetch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/integers.cpp"
#include <hwy/foreach_target.h>  // Includes this file again for each target.
#include <hwy/highway.h>

#include "kernels/lanes-inl.h"

// Loops that the compiler vectorises by itself are left plain; it does so for each target.
HWY_BEFORE_NAMESPACE();
namespace tailrace::kernels::HWY_NAMESPACE {

template <class U>
void add_constant(U* values, size_t count, U addend) {
  for (size_t i = 0; i < count; ++i) values[i] += addend;
}

template <class U>
void fill_sequence(U* values, size_t count, U value, U step) {
  for (size_t i = 0; i < count; ++i, value += step) values[i] = value;
}

void multiply_add(uint64_t* HWY_RESTRICT values, size_t count, uint64_t factor, const uint64_t* HWY_RESTRICT addends) {
  for (size_t i = 0; i < count; ++i) values[i] = values[i] * factor + addends[i];
}

template <class U>
void unfold_zigzag(U* values, size_t count) {
  for (size_t i = 0; i < count; ++i) values[i] = static_cast<U>((values[i] >> 1) ^ (0 - (values[i] & 1)));
}

template <class From, class To>
void convert(const From* HWY_RESTRICT from, size_t count, To* HWY_RESTRICT to) {
  for (size_t i = 0; i < count; ++i) to[i] = static_cast<To>(from[i]);
}

/// Extends each value to `kWords` words.
template <size_t kWords, class From>
void extend_to_words(const From* HWY_RESTRICT from, size_t count, int64_t* HWY_RESTRICT to) {
  for (size_t i = 0; i < count; ++i) {
    const int64_t value = from[i];
    to[kWords * i] = value;
    for (size_t word = 1; word < kWords; ++word) to[kWords * i + word] = std::is_signed_v<From> ? value >> 63 : 0;
  }
}

template <class From>
void resize_narrow(const From* from, size_t count, void* to, unsigned to_width) {
  switch (to_width) {
    case 1: return convert(from, count, static_cast<uint8_t*>(to));
    case 2: return convert(from, count, static_cast<uint16_t*>(to));
    case 4: return convert(from, count, static_cast<uint32_t*>(to));
    case 8: return convert(from, count, static_cast<uint64_t*>(to));
    case 16: return extend_to_words<2>(from, count, static_cast<int64_t*>(to));
    default: return extend_to_words<4>(from, count, static_cast<int64_t*>(to));
  }
}

template <size_t kWords>
void resize_wide(const int64_t* HWY_RESTRICT from, size_t count, void* HWY_RESTRICT to, unsigned to_width) {
  if (to_width == 8) {
    for (size_t i = 0; i < count; ++i) static_cast<int64_t*>(to)[i] = from[kWords * i];
    return;
  }
  for (size_t i = 0; i < count; ++i, from += kWords) {
    int64_t extended[4];
    for (size_t word = 0; word < 4; ++word) extended[word] = word < kWords ? from[word] : from[kWords - 1] >> 63;
    std::memcpy(static_cast<std::byte*>(to) + i * to_width, extended, to_width);
  }
}

template <class U>
void resize_from(const U* from, bool is_signed, size_t count, void* to, unsigned to_width) {
  if (is_signed) return resize_narrow(reinterpret_cast<const std::make_signed_t<U>*>(from), count, to, to_width);
  resize_narrow(from, count, to, to_width);
}

template <class From, class To>
To saturate(const From* HWY_RESTRICT from, size_t count, To* HWY_RESTRICT to) {
  using Wide = std::conditional_t<(sizeof(From) > sizeof(To)), std::make_unsigned_t<From>, To>;
  constexpr Wide kGreatest = std::numeric_limits<To>::max();
  To greatest = 0;
  for (size_t i = 0; i < count; ++i) {
    to[i] = std::cmp_less(from[i], 0) ? kGreatest : std::min(static_cast<Wide>(from[i]), kGreatest);
    greatest = std::max(greatest, to[i]);
  }
  return greatest;
}

template <class U>
uint64_t to_indices(const U* from, bool is_signed, size_t count, void* to, unsigned to_width) {
  const auto convert_from = [&](const auto* values) -> uint64_t {
    if (to_width == 4) return saturate(values, count, static_cast<uint32_t*>(to));
    return saturate(values, count, static_cast<uint64_t*>(to));
  };
  return is_signed ? convert_from(reinterpret_cast<const std::make_signed_t<U>*>(from)) : convert_from(from);
}

template <class T>
Extremes extremes_of(const T* values, size_t count) {
  const hn::ScalableTag<T> d;
  const size_t lanes = hn::Lanes(d);
  T min = values[0];
  T max = values[0];
  size_t i = 0;
  if (count >= 4 * lanes) {
    // Four vectors meet each other before they meet the extremes so far, which keeps that chain short.
    auto least = hn::Set(d, min);
    auto greatest = least;
    for (; i + 4 * lanes <= count; i += 4 * lanes) {
      const auto first = hn::LoadU(d, values + i);
      const auto second = hn::LoadU(d, values + i + lanes);
      const auto third = hn::LoadU(d, values + i + 2 * lanes);
      const auto fourth = hn::LoadU(d, values + i + 3 * lanes);
      least = hn::Min(least, hn::Min(hn::Min(first, second), hn::Min(third, fourth)));
      greatest = hn::Max(greatest, hn::Max(hn::Max(first, second), hn::Max(third, fourth)));
    }
    min = hn::ReduceMin(d, least);
    max = hn::ReduceMax(d, greatest);
  }
  for (; i < count; ++i) {
    min = values[i] < min ? values[i] : min;
    max = values[i] > max ? values[i] : max;
  }
  return {static_cast<uint64_t>(min), static_cast<uint64_t>(max)};
}

template <class U>
Extremes find_extremes(const U* values, size_t count, bool is_signed) {
  return is_signed ? extremes_of(reinterpret_cast<const std::make_signed_t<U>*>(values), count)
                   : extremes_of(values, count);
}

uint64_t sum(const uint32_t* values, size_t count) {
  // Pairs are added as 64-bit words, and their high halves apart, which then corrects for their weight of 2^32.
  const hn::ScalableTag<uint32_t> d;
  const hn::ScalableTag<uint64_t> d64;
  const size_t lanes = hn::Lanes(d);
  auto pairs = hn::Zero(d64);
  auto highs = hn::Zero(d64);
  size_t i = 0;
  for (; i + 2 * lanes <= count; i += 2 * lanes) {
    const auto first = hn::BitCast(d64, hn::LoadU(d, values + i));
    const auto second = hn::BitCast(d64, hn::LoadU(d, values + i + lanes));
    pairs = pairs + (first + second);
    highs = highs + (hn::ShiftRight<32>(first) + hn::ShiftRight<32>(second));
  }
  uint64_t total = hn::ReduceSum(d64, pairs - hn::ShiftLeft<32>(highs) + highs);
  for (; i < count; ++i) total += values[i];
  return total;
}

template <class U>
void prefix_sum(const uint32_t* values, size_t count, U start, U* out) {
  const hn::ScalableTag<U> d;
  const size_t lanes = hn::Lanes(d);
  auto carry = hn::Set(d, start);
  size_t i = 0;
  for (; i + lanes <= count; i += lanes) {
    const auto loaded = hn::LoadU(hn::Rebind<uint32_t, decltype(d)>(), values + i);
    hn::Vec<decltype(d)> sums;
    if constexpr (sizeof(U) == 4) {
      sums = loaded;
    } else {
      sums = hn::PromoteTo(d, loaded);
    }
    sums = running_sums(d, sums);
    prefetch_output(out + i, 4096);  // The next block's offsets, which come after a pause.
    hn::StoreU(sums + carry, d, out + i);
    carry = carry + broadcast_last(d, sums);
  }
  for (U total = hn::GetLane(carry); i < count; ++i) out[i] = total += values[i];
}

template <class U>
bool subtract(const U* ends, const U* starts, size_t count, uint32_t* HWY_RESTRICT out) {
  U wrong = 0;
  for (size_t i = 0; i < count; ++i) {
    const U difference = ends[i] - starts[i];
    wrong |= U{ends[i] < starts[i]} | (difference >> 31 >> 1);
    out[i] = static_cast<uint32_t>(difference);
  }
  return wrong == 0;
}

template <class U>
void mark_in_range(const U* values, size_t count, U low, U span, uint64_t* words) {
  const hn::ScalableTag<U> d;
  const size_t lanes = hn::Lanes(d);
  for (; count >= 64; count -= 64, values += 64) {
    uint64_t word = 0;
    HWY_UNROLL(8)
    for (size_t i = 0; i < 64; i += lanes) {
      word |= hn::BitsFromMask(d, hn::LoadU(d, values + i) - hn::Set(d, low) <= hn::Set(d, span)) << i;
    }
    *words++ = word;
  }
  if (count == 0) return;
  *words = 0;
  for (size_t i = 0; i < count; ++i) *words |= uint64_t{static_cast<U>(values[i] - low) <= span} << i;
}

}  // namespace tailrace::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "kernels/call.h"

namespace tailrace::kernels {

void add_constant(void* values, size_t count, unsigned width, uint64_t addend) {
  visit_unsigned(width, [&]<class U>() {
    TAILRACE_CALL(add_constant<U>, static_cast<U*>(values), count, static_cast<U>(addend));
  });
}

void fill_sequence(void* values, size_t count, unsigned width, uint64_t first, uint64_t step) {
  visit_unsigned(width, [&]<class U>() {
    TAILRACE_CALL(fill_sequence<U>, static_cast<U*>(values), count, static_cast<U>(first), static_cast<U>(step));
  });
}

void multiply_add(uint64_t* values, size_t count, uint64_t factor, const uint64_t* addends) {
  TAILRACE_CALL(multiply_add, values, count, factor, addends);
}

void unfold_zigzag(void* values, size_t count, unsigned width) {
  visit_unsigned(width, [&]<class U>() { TAILRACE_CALL(unfold_zigzag<U>, static_cast<U*>(values), count); });
}

void resize_integers(const void* from, unsigned from_width, bool is_signed, size_t count, void* to, unsigned to_width) {
  if (from_width == to_width) return copy_bytes(to, from, count * to_width);
  const auto* words = static_cast<const int64_t*>(from);
  if (from_width == 16) return TAILRACE_CALL(resize_wide<2>, words, count, to, to_width);
  if (from_width == 32) return TAILRACE_CALL(resize_wide<4>, words, count, to, to_width);
  visit_unsigned(from_width, [&]<class U>() {
    TAILRACE_CALL(resize_from<U>, static_cast<const U*>(from), is_signed, count, to, to_width);
  });
}

uint32_t to_indices(const void* from, unsigned from_width, bool is_signed, std::span<uint32_t> to) {
  return visit_unsigned(from_width, [&]<class U>() {
    return TAILRACE_CALL(to_indices<U>, static_cast<const U*>(from), is_signed, to.size(), to.data(), 4);
  });
}

uint64_t to_indices(const void* from, unsigned from_width, bool is_signed, std::span<uint64_t> to) {
  return visit_unsigned(from_width, [&]<class U>() {
    return TAILRACE_CALL(to_indices<U>, static_cast<const U*>(from), is_signed, to.size(), to.data(), 8);
  });
}

Extremes find_extremes(const void* values, size_t count, unsigned width, bool is_signed) {
  return visit_unsigned(width, [&]<class U>() {
    return TAILRACE_CALL(find_extremes<U>, static_cast<const U*>(values), count, is_signed);
  });
}

uint64_t sum(std::span<const uint32_t> values) { return TAILRACE_CALL(sum, values.data(), values.size()); }

void prefix_sum(std::span<const uint32_t> values, uint32_t start, uint32_t* out) {
  TAILRACE_CALL(prefix_sum<uint32_t>, values.data(), values.size(), start, out);
}

void prefix_sum(std::span<const uint32_t> values, uint64_t start, uint64_t* out) {
  TAILRACE_CALL(prefix_sum<uint64_t>, values.data(), values.size(), start, out);
}

bool subtract(const uint32_t* ends, const uint32_t* starts, size_t count, uint32_t* out) {
  return TAILRACE_CALL(subtract<uint32_t>, ends, starts, count, out);
}

bool subtract(const uint64_t* ends, const uint64_t* starts, size_t count, uint32_t* out) {
  return TAILRACE_CALL(subtract<uint64_t>, ends, starts, count, out);
}

void mark_in_range(const void* values, size_t count, unsigned width, uint64_t low, uint64_t span, uint64_t* words) {
  visit_unsigned(width, [&]<class U>() {
    const auto* typed = static_cast<const U*>(values);
    TAILRACE_CALL(mark_in_range<U>, typed, count, static_cast<U>(low), static_cast<U>(span), words);
  });
}

}  // namespace tailrace::kernels
#endif
