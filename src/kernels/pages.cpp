#include "kernels/pages.h"

#include <algorithm>
#include <limits>
#include <type_traits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/pages.cpp"
#include <hwy/foreach_target.h>  // Includes this file again for each target.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tailrace::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <class U>
void compact(const U* values, BitView keep, U* out) {
  const hn::ScalableTag<U> d;
  const size_t lanes = hn::Lanes(d);
  size_t begin = 0;
  for (; begin + 64 <= keep.size(); begin += 64) {
    const uint64_t word = keep.word_at(begin);
    for (size_t i = 0; i < 64; i += lanes) {
      const uint64_t bits = word >> i;
      const auto mask = hn::LoadMaskBits(d, reinterpret_cast<const uint8_t*>(&bits));
      hn::StoreU(hn::Compress(hn::LoadU(d, values + begin + i), mask), d, out);
      out += hn::CountTrue(d, mask);
    }
  }
  for (; begin < keep.size(); ++begin) {
    *out = values[begin];
    out += keep[begin];
  }
}

size_t count_equal(const uint8_t* bytes, size_t size, uint8_t value) {
  const hn::ScalableTag<uint8_t> d;
  size_t count = 0;
  size_t i = 0;
  for (; i + hn::Lanes(d) <= size; i += hn::Lanes(d)) {
    count += hn::CountTrue(d, hn::LoadU(d, bytes + i) == hn::Set(d, value));
  }
  for (; i < size; ++i) count += bytes[i] == value;
  return count;
}

template <class U>
int64_t subtract_neighbours(const U* HWY_RESTRICT values, U* HWY_RESTRICT deltas, uint8_t* bits) {
  using Signed = std::make_signed_t<U>;
  Signed least = std::numeric_limits<Signed>::max();
  for (size_t i = 0; i < kDeltaBlock; ++i) {
    deltas[i] = values[i + 1] - values[i];
    least = std::min(least, static_cast<Signed>(deltas[i]));
  }
  for (U* miniblock = deltas; miniblock != deltas + kDeltaBlock; miniblock += kDeltaMiniblock) {
    U any = 0;
    for (size_t i = 0; i < kDeltaMiniblock; ++i) any |= miniblock[i] -= static_cast<U>(least);
    *bits++ = std::bit_width(any);
  }
  return least;
}

template <class U>
void split_words(const U* HWY_RESTRICT values, size_t count, uint8_t* HWY_RESTRICT out) {
  for (unsigned shift = 0; shift < 8 * sizeof(U); shift += 8, out += count) {
    for (size_t i = 0; i < count; ++i) out[i] = static_cast<uint8_t>(values[i] >> shift);
  }
}

size_t common_prefix(const uint8_t* a, const uint8_t* b, size_t size) {
  const hn::ScalableTag<uint8_t> d;
  size_t same = 0;
  for (; same + hn::Lanes(d) <= size; same += hn::Lanes(d)) {
    const auto differs = hn::LoadU(d, a + same) != hn::LoadU(d, b + same);
    if (!hn::AllFalse(d, differs)) return same + hn::FindKnownFirstTrue(d, differs);
  }
  for (; same + 8 <= size; same += 8) {
    const uint64_t difference = load<uint64_t>(a + same) ^ load<uint64_t>(b + same);
    if (difference != 0) return same + std::countr_zero(difference) / 8;
  }
  while (same < size && a[same] == b[same]) ++same;
  return same;
}

}  // namespace tailrace::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "kernels/call.h"

namespace tailrace::kernels {
namespace {

template <class Visit>
decltype(auto) visit_word(unsigned width, Visit&& visit) {
  return width == 4 ? visit.template operator()<uint32_t>() : visit.template operator()<uint64_t>();
}

}  // namespace

void compact(const void* values, unsigned width, BitView keep, void* out) {
  visit_word(width,
             [&]<class U>() { TAILRACE_CALL(compact<U>, static_cast<const U*>(values), keep, static_cast<U*>(out)); });
}

size_t count_equal(std::span<const uint8_t> bytes, uint8_t value) {
  return TAILRACE_CALL(count_equal, bytes.data(), bytes.size(), value);
}

int64_t subtract_neighbours(const void* values, unsigned width, void* deltas, uint8_t* bits) {
  return visit_word(width, [&]<class U>() {
    return TAILRACE_CALL(subtract_neighbours<U>, static_cast<const U*>(values), static_cast<U*>(deltas), bits);
  });
}

void split_streams(const void* values, size_t count, unsigned width, void* out) {
  auto* streams = static_cast<uint8_t*>(out);
  if (width == 4 || width == 8) {
    return visit_word(width,
                      [&]<class U>() { TAILRACE_CALL(split_words<U>, static_cast<const U*>(values), count, streams); });
  }
  for (size_t byte = 0; byte < width; ++byte) {
    for (size_t i = 0; i < count; ++i) *streams++ = static_cast<const uint8_t*>(values)[i * width + byte];
  }
}

size_t common_prefix(std::string_view a, std::string_view b) {
  return TAILRACE_CALL(common_prefix, reinterpret_cast<const uint8_t*>(a.data()),
                       reinterpret_cast<const uint8_t*>(b.data()), std::min(a.size(), b.size()));
}

}  // namespace tailrace::kernels
#endif
