#include "kernels/zstd.h"
#include "support/simd.h"

namespace tailrace {
namespace {

TEST_CASE("a limit on the SIMD level decides which version of a kernel runs") {
  const auto levels = kernels::supported_simd_levels();
  CHECK(levels.back() == "baseline");
  for (const std::string_view level : levels) {
    kernels::limit_simd_level(level);
    CHECK(kernels::simd_level() == level);
    CHECK(kernels::suits_zstd() == (level != "baseline"));  // Each version answers for itself.
  }
  kernels::limit_simd_level("no such level");
  CHECK(kernels::simd_level() == levels.front());
}

}  // namespace
}  // namespace tailrace
