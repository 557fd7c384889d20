#include "kernels/dispatch.h"

#include <algorithm>
#include <cstdlib>

#include "kernels/call.h"

namespace tailrace::kernels {
namespace {

constexpr std::string_view kLevelNames[] = {"baseline", "avx2", "avx512"};

struct Processor {
  SimdLevel best_level = SimdLevel::kBaseline;
  bool is_skylake_server = false;  // These alone have AVX-512 without its byte permutes.
};

/// The features are those of Highway's targets AVX2 and AVX3_DL. Older compilers cannot ask for F16C and VAES, which
/// every processor with the others has.
Processor detect_processor() {
#if HWY_ARCH_X86_64
  __builtin_cpu_init();
  const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                        __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
                        __builtin_cpu_supports("pclmul");
  const bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512cd") &&
                          __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
                          __builtin_cpu_supports("avx512bw");
  const bool has_byte_instructions = __builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512vbmi2") &&
                                     __builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512bitalg") &&
                                     __builtin_cpu_supports("avx512vpopcntdq") &&
                                     __builtin_cpu_supports("vpclmulqdq") && __builtin_cpu_supports("gfni");
  if (has_avx2 && has_avx512 && has_byte_instructions) return {.best_level = SimdLevel::kAvx512};
  if (has_avx2) return {.best_level = SimdLevel::kAvx2, .is_skylake_server = has_avx512};
#endif
  return {};
}

const Processor kProcessor = detect_processor();

/// An unknown name is no limit.
SimdLevel level_up_to(std::string_view name) {
  const auto named = static_cast<SimdLevel>(std::ranges::find(kLevelNames, name) - kLevelNames);
  return std::min(named, kProcessor.best_level);
}

SimdLevel level_from_environment() {
  const char* forced = std::getenv("TAILRACE_SIMD");
  return forced ? level_up_to(forced) : kProcessor.best_level;
}

}  // namespace

// A kernel that is called before this has been set, by another file's initializer, finds the baseline.
SimdLevel chosen_simd_level = level_from_environment();

std::string_view simd_level() { return kLevelNames[static_cast<size_t>(chosen_simd_level)]; }

std::vector<std::string_view> supported_simd_levels() {
  std::vector<std::string_view> names(kLevelNames, kLevelNames + static_cast<size_t>(kProcessor.best_level) + 1);
  std::ranges::reverse(names);
  return names;
}

bool streaming_pays() { return !kProcessor.is_skylake_server; }

void limit_simd_level(std::string_view level) { chosen_simd_level = level_up_to(level); }

}  // namespace tailrace::kernels
