// Passes that learn about values before they are stored. `width` is the bytes of one value.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tailrace::kernels {

/// Sets bit i of `words` if value i differs from the next, and for the last of at least one. Writes whole words.
void mark_run_ends(const void* values, size_t count, unsigned width, uint64_t* words);

struct FloatExtremes {
  uint64_t min;  ///< The bits of a float. Both are meaningless if every value is a NaN.
  uint64_t max;
  uint64_t nan_count;
};

/// Of floats of 2, 4 or 8 bytes. NaNs are left out, and -0.0 is below 0.0.
FloatExtremes find_float_extremes(const void* values, size_t count, unsigned width);

}  // namespace tailrace::kernels
