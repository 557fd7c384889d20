// The encoder's side of Pco's modes: which ones suit some numbers, and how each splits them into latents.
#pragma once

#include <vector>

#include "codecs/pco_encoder.h"

namespace tailrace::pco {

/// One of each for every number, whatever its width. A mode without a secondary leaves that empty.
struct Latents {
  Vector<uint64_t> primary;
  Vector<uint64_t> secondary;
};

/// Splits numbers by the plan's mode.
Latents split_numbers(ByteSpan values, NumberType type, const Plan& plan);

/// Plans without a delta, for kClassic and for each other mode that a sample of numbers seems to follow.
std::vector<Plan> suggest_modes(ByteSpan sample, NumberType type);

}  // namespace tailrace::pco
