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

/// `count` values from all over, or all of them if they are no more.
Vector<uint64_t> sample_latents(std::span<const uint64_t> values, size_t count);

/// Sorts in time proportional to the count, and to the bytes in which the values differ.
void sort_latents(std::span<uint64_t> values);

}  // namespace tailrace::pco
