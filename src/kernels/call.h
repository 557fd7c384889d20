// For kernel source files, in their HWY_ONCE part.
#pragma once

#include <hwy/highway.h>

#include <type_traits>

#include "kernels/dispatch.h"

static_assert(HWY_VERSION_GE(1, 4), "Tailrace needs Highway 1.4 or later");

namespace tailrace::kernels {

/// Highway's own dispatch needs its shared library, and that needs a newer libgcc than a manylinux wheel may assume.
enum class SimdLevel : uint8_t { kBaseline, kAvx2, kAvx512 };

extern SimdLevel chosen_simd_level;

/// A version is null where it was not compiled.
template <class Function>
Function chosen_version(Function baseline, std::type_identity_t<Function> avx2, std::type_identity_t<Function> avx512) {
  if (avx512 && chosen_simd_level == SimdLevel::kAvx512) return avx512;
  if (avx2 && chosen_simd_level >= SimdLevel::kAvx2) return avx2;
  return baseline;
}

}  // namespace tailrace::kernels

/// Calls the version of FUNCTION, which may be a template with one argument, that was compiled for the chosen level.
#define TAILRACE_CALL(FUNCTION, ...) \
  chosen_version(&HWY_STATIC_DISPATCH(FUNCTION), HWY_CHOOSE_AVX2(FUNCTION), HWY_CHOOSE_AVX3_DL(FUNCTION))(__VA_ARGS__)
