#include "codecs/pco_deltas.h"

#include <algorithm>

#include "base/sampling.h"

namespace tailrace::pco {
namespace {

/// Chooses each distance among a few proposals, by about how many bits it and its difference will take.
class LookbackFinder {
 public:
  /// For each `index` of a page in turn, from 1 on.
  uint32_t find(const uint64_t* page, uint32_t index) {
    const uint64_t value = page[index];
    const uint32_t explored = index % kExploredDistances + 1;
    const std::array<uint32_t, 6> proposals = {
        1, last_, favourite_, explored, since_seen(equal_, value, index), since_seen(near_, value >> kNearBits, index)};

    uint32_t best = UINT32_MAX;
    for (uint32_t distance : proposals) {
      distance = std::min(distance - 1, index - 1) + 1;
      const uint64_t earlier = page[index - distance];
      const uint64_t gap = std::min(value - earlier, earlier - value);
      const uint32_t cost = std::bit_width(2 * gap | 1) + std::countl_zero(uses_[distance]);
      best = std::min(best, cost << 16 | distance);
    }
    last_ = best & 0xFFFF;
    if (++uses_[last_] > uses_[favourite_]) favourite_ = last_;
    return last_;
  }

 private:
  /// Every short distance is proposed now and then, which finds a period that no hash reveals.
  static constexpr uint32_t kExploredDistances = 64;
  static constexpr unsigned kNearBits = 8;
  static constexpr unsigned kHashBits = 13;

  /// How long ago a key with this hash was seen. An entry from an earlier page is merely a poor proposal.
  static uint32_t since_seen(Vector<uint16_t>& seen_at, uint64_t key, uint32_t index) {
    return index - std::exchange(seen_at[key * kGoldenRatio >> (64 - kHashBits)], static_cast<uint16_t>(index));
  }

  Vector<uint16_t> equal_{size_t{1} << kHashBits, 0};
  Vector<uint16_t> near_{size_t{1} << kHashBits, 0};
  Vector<uint32_t> uses_{kPageValues, 1};
  uint32_t last_ = 1;
  uint32_t favourite_ = 1;
};

}  // namespace

Residuals take_differences(Vector<uint64_t> latents, unsigned bits, unsigned order) {
  Residuals residuals{.shortfall = order};
  if (order > 0) {
    uint64_t* out = latents.data();
    for (size_t begin = 0; begin < latents.size(); begin += kPageValues) {
      uint64_t* page = &latents[begin];
      size_t count = std::min<size_t>(kPageValues, latents.size() - begin);
      for (unsigned pass = 0; pass < order; ++pass) {
        residuals.first_values.push_back(count == 0 ? 0 : page[0]);
        count -= count > 0;
        for (size_t i = 0; i < count; ++i) page[i] = page[i + 1] - page[i];
      }
      out = std::transform(page, page + count, out, [=](uint64_t difference) { return centred(difference, bits); });
    }
    latents.resize(out - latents.data());
  }
  residuals.values = std::move(latents);
  return residuals;
}

Lookbacks take_lookbacks(std::span<const uint64_t> latents, unsigned bits) {
  const size_t count = latents.size() - ceil_div(latents.size(), kPageValues);
  Lookbacks lookbacks{.distances = {.values = Vector<uint64_t>(count), .shortfall = 1},
                      .differences = {.values = Vector<uint64_t>(count), .shortfall = 1}};
  uint64_t* distances = lookbacks.distances.values.data();
  uint64_t* differences = lookbacks.differences.values.data();
  LookbackFinder finder;
  for (size_t begin = 0; begin < latents.size(); begin += kPageValues) {
    const uint64_t* page = &latents[begin];
    const size_t size = std::min<size_t>(kPageValues, latents.size() - begin);
    lookbacks.differences.first_values.push_back(page[0]);
    for (uint32_t index = 1; index < size; ++index) {
      const uint32_t distance = finder.find(page, index);
      *distances++ = distance;
      *differences++ = centred(page[index] - page[index - distance], bits);
    }
  }
  return lookbacks;
}

}  // namespace tailrace::pco
