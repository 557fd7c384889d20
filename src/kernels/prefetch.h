#pragma once

#include <cstddef>
#include <cstdint>

namespace tailrace::kernels {

/// Asks for the cache line at an address, which may lie outside any object.
inline void prefetch(uintptr_t address) {
  __builtin_prefetch(reinterpret_cast<const void*>(address));  // NOLINT(performance-no-int-to-ptr)
}

/// Stores that miss the cache fill the CPU's queue and stall the work behind them. So a kernel that fills memory asks
/// for a later line of its output, about once for each line that it writes.
inline void prefetch_output(const void* out, size_t ahead = 3072) {
  prefetch(reinterpret_cast<uintptr_t>(out) + ahead);
}

}  // namespace tailrace::kernels
