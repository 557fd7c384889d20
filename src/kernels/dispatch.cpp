#include "kernels/dispatch.h"

#include <hwy/targets.h>

#include <cstdlib>

namespace tailrace::kernels {
namespace {

struct Level {
  std::string_view name;
  int64_t target;  // Highway gives better targets lower bits.
};

constexpr Level kLevels[] = {{"avx512", HWY_AVX3_DL}, {"avx2", HWY_AVX2}, {"baseline", HWY_SSE2}};

std::vector<std::string_view> enabled_levels() {
  std::vector<std::string_view> names;
  for (const Level& level : kLevels) {
    if (level.name == "baseline" || (hwy::SupportedTargets() & level.target) != 0) names.push_back(level.name);
  }
  return names;
}

/// These alone have AVX-512 without its byte permutes. It is found out before a level is forced.
const bool kIsSkylakeServer = (hwy::SupportedTargets() & (HWY_AVX3 | HWY_AVX3_DL)) == HWY_AVX3;

/// Runs when the library is loaded, since Highway must be told before the first kernel is dispatched.
const std::vector<std::string_view> kSupportedLevels = [] {
  std::vector<std::string_view> supported = enabled_levels();
  if (const char* forced = std::getenv("TAILRACE_SIMD")) limit_simd_level(forced);
  return supported;
}();

}  // namespace

std::string_view simd_level() { return enabled_levels().front(); }

std::vector<std::string_view> supported_simd_levels() { return kSupportedLevels; }

bool streaming_pays() { return !kIsSkylakeServer; }

void limit_simd_level(std::string_view level) {
  for (const Level& candidate : kLevels) {
    if (candidate.name == level) hwy::DisableTargets(candidate.target - 1);
  }
}

}  // namespace tailrace::kernels
