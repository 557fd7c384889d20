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

/// Asked only once, since asking makes Highway dispatch to the CPU's best target again, whatever has been disabled.
const int64_t kSupportedTargets = HWY_SUPPORTED_TARGETS;

/// These alone have AVX-512 without its byte permutes.
const bool kIsSkylakeServer = (kSupportedTargets & (HWY_AVX3 | HWY_AVX3_DL)) == HWY_AVX3;

int64_t disabled_targets = 0;

std::vector<std::string_view> levels_among(int64_t targets) {
  std::vector<std::string_view> names;
  for (const Level& level : kLevels) {
    if (level.name == "baseline" || (targets & level.target) != 0) names.push_back(level.name);
  }
  return names;
}

/// Runs when the library is loaded, since Highway must be told before the first kernel is dispatched.
[[maybe_unused]] const bool kIsLevelForced = [] {
  const char* forced = std::getenv("TAILRACE_SIMD");
  if (forced) limit_simd_level(forced);
  return forced != nullptr;
}();

}  // namespace

std::string_view simd_level() { return levels_among(kSupportedTargets & ~disabled_targets).front(); }

std::vector<std::string_view> supported_simd_levels() { return levels_among(kSupportedTargets); }

bool streaming_pays() { return !kIsSkylakeServer; }

void limit_simd_level(std::string_view level) {
  for (const Level& candidate : kLevels) {
    if (candidate.name != level) continue;
    disabled_targets = candidate.target - 1;
#ifndef HWY_HEADER_ONLY  // As on Arm, where there is one level only.
    hwy::DisableTargets(disabled_targets);
#endif
  }
}

}  // namespace tailrace::kernels
