#pragma once

#include <cstdint>

#include "base/bytes.h"

namespace tailrace::kernels {

/// XXH3-64 with seed 0, in the widest vectors that the CPU has. Short keys are hashed sooner by the library inline.
uint64_t xxh3(ByteSpan bytes);

}  // namespace tailrace::kernels
