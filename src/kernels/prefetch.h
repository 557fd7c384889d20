#pragma once

#include <cstdint>

namespace tailrace::kernels {

/// Asks for the cache line at an address, which may lie outside any object.
inline void prefetch(uintptr_t address) {
  __builtin_prefetch(reinterpret_cast<const void*>(address));  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace tailrace::kernels
