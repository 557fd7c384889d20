// What the decoder and the encoder of Pco (Pcodec's wrapped format) share.
#pragma once

#include <cstdint>

#include "types/number_type.h"

namespace tailrace::pco {

/// How one or two latents make a number.
enum class Mode : uint8_t { kClassic, kIntMult, kFloatMult, kFloatQuant, kDict };

/// How residuals make latents.
enum class Delta : uint8_t { kNone, kConsecutive, kLookback, kConv1 };

}  // namespace tailrace::pco
