#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace tailrace::kernels {

/// Whether stream_gather() takes values of this width, and there are enough of them to fill many cache lines.
constexpr bool suits_stream_gather(unsigned width, uint64_t count) {
  return (width == 8 || width == 16) && count >= 512;
}

/// `out[i] = values[indices[i]]`, with non-temporal stores, which other threads see after finish_streaming().
/// `out` is aligned to `width`. Gathering into the cache and streaming from there leaves the memory bus idle during the
/// first step and the core idle during the second; this does both at once.
void stream_gather(const std::byte* values, unsigned width, std::span<const uint32_t> indices, std::byte* out);

}  // namespace tailrace::kernels
