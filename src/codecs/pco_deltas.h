// The encoder's side of Pco's delta encodings: from latents to residuals, a page of kPageValues at a time.
#pragma once

#include <vector>

#include "codecs/pco_encoder.h"

namespace tailrace::pco {

/// What the pages of one variable hold, end to end.
struct Residuals {
  Vector<uint64_t> values;
  std::vector<uint64_t> first_values = {};

  /// How many fewer residuals than numbers a page has.
  uint32_t shortfall = 0;
};

/// A delta's residuals are centred on the middle of their range, so that small ones of either sign are neighbours.
inline uint64_t centred(uint64_t difference, unsigned bits) {
  return (difference + (uint64_t{1} << (bits - 1))) & low_bits(bits);
}

/// A consecutive delta, of latents of `bits` bits. The order 0 leaves them as they are.
Residuals take_differences(Vector<uint64_t> latents, unsigned bits, unsigned order);

struct Lookbacks {
  Residuals distances;
  Residuals differences;
};

/// Finds for each latent but a page's first an earlier one that is near it, at a distance that is often used.
/// That suits series that are interleaved or periodic.
Lookbacks take_lookbacks(std::span<const uint64_t> latents, unsigned bits);

}  // namespace tailrace::pco
