// Which family of vector instructions the kernels use. It is chosen once, when the library is loaded.
//
// A kernel is a plain function over checked spans that never throws. Its source file is compiled once for each family
// (see integers.cpp for the pattern), and every family gives the same results.
#pragma once

#include <string_view>
#include <vector>

namespace tailrace::kernels {

/// "avx512", "avx2" or "baseline" (SSE2 or NEON). The environment variable TAILRACE_SIMD can force a lower one.
std::string_view simd_level();

/// The levels that this CPU can run, best first.
std::vector<std::string_view> supported_simd_levels();

/// Whether stores that bypass the caches are the quicker way to fill memory. They are not on Intel's servers from
/// Skylake to Cooper Lake, where they make the scan of a table a quarter slower.
bool streaming_pays();

/// Keeps the whole process at `level` or below. For tests, while no kernel is running.
void limit_simd_level(std::string_view level);

}  // namespace tailrace::kernels
