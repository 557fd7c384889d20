#include "kernels/stream_gather.h"

#include <cstring>

#include "base/assert.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/stream_gather.cpp"
#include <hwy/foreach_target.h>  // Includes this file again for each target.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tailrace::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <size_t kWidth>
void stream_gather(const std::byte* HWY_RESTRICT values, const uint32_t* HWY_RESTRICT indices, size_t count,
                   std::byte* HWY_RESTRICT out) {
  constexpr size_t kLineBytes = 64;
  constexpr size_t kStoreBytes = 16;
  const hn::FixedTag<uint8_t, kStoreBytes> d;
  const hn::FixedTag<uint8_t, kWidth> one_value;
  const auto value_at = [&](size_t i) {
    return reinterpret_cast<const uint8_t*>(values) + size_t{indices[i]} * kWidth;
  };

  // Only whole cache lines are streamed.
  size_t i = 0;
  for (; i < count && reinterpret_cast<uintptr_t>(out + i * kWidth) % kLineBytes != 0; ++i) {
    std::memcpy(out + i * kWidth, value_at(i), kWidth);
  }
  for (; i + kLineBytes / kWidth <= count; i += kLineBytes / kWidth) {
    HWY_UNROLL(4)
    for (size_t k = 0; k < kLineBytes / kWidth; k += kStoreBytes / kWidth) {
      auto* to = reinterpret_cast<uint8_t*>(out) + (i + k) * kWidth;
      const auto first = hn::LoadU(one_value, value_at(i + k));
      if constexpr (kWidth == kStoreBytes) {
        hn::Stream(first, d, to);
      } else {
        hn::Stream(hn::Combine(d, hn::LoadU(one_value, value_at(i + k + 1)), first), d, to);
      }
    }
  }
  for (; i < count; ++i) std::memcpy(out + i * kWidth, value_at(i), kWidth);
}

}  // namespace tailrace::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "kernels/call.h"

namespace tailrace::kernels {

void stream_gather(const std::byte* values, unsigned width, std::span<const uint32_t> indices, std::byte* out) {
  TAILRACE_ASSERT(width == 8 || width == 16);
  if (width == 8) return TAILRACE_CALL(stream_gather<8>, values, indices.data(), indices.size(), out);
  TAILRACE_CALL(stream_gather<16>, values, indices.data(), indices.size(), out);
}

}  // namespace tailrace::kernels
#endif
