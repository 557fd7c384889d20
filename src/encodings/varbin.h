// The metadata of vortex.varbin, which an early form of vortex.fsst has inside it.
#pragma once

#include <cstdint>

namespace tailrace {

enum VarBinField : uint64_t { kVarBinOffsetType = 1 };

}  // namespace tailrace
