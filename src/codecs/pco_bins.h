// Chooses the bins of a Pco variable. A sample's quantiles cut the values into cells, one pass counts what truly falls
// in each, and dynamic programming merges neighbouring cells into the bins that cost the fewest bits.
#pragma once

#include <cstdint>
#include <span>

#include "codecs/pco_format.h"

namespace tailrace::pco {

/// Fills in the bins and the state bits of `variable`, and returns the bin of each residual.
Vector<uint16_t> assign_bins(std::span<const uint64_t> residuals, Variable& variable);

/// About how many bits `count` residuals of `bits` bits take, with their bins, going by a sample, which this reorders.
double estimate_bits(std::span<uint64_t> sample, uint64_t count, unsigned bits);

/// A place in the `part`-th of `parts` equal parts of [0, size). The places are irregular, so that a sample taken at
/// them does not fall in step with periodic values.
inline uint64_t sample_position(uint64_t part, uint64_t parts, uint64_t size) {
  const uint64_t begin = part * size / parts;
  const uint64_t scrambled = (part * part * 0x9E3779B97F4A7C15) >> 32;
  return begin + (scrambled * ((part + 1) * size / parts - begin) >> 32);
}

/// Sorts in time proportional to the count, and to the bytes in which the values differ.
void sort_latents(std::span<uint64_t> values);

}  // namespace tailrace::pco
