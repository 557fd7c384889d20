#include <hwy/targets.h>

#include "kernels/integers.h"
#include "support/simd.h"

namespace tailrace {
namespace {

#ifndef HWY_COMPILE_ONLY_STATIC
TEST_CASE("asking for the SIMD level does not undo a limit on it") {
  testing::for_each_simd_level([] {
    const uint32_t values[] = {1, 2};
    CHECK(kernels::sum(values) == 3);
    const size_t dispatched = hwy::GetChosenTarget().GetIndex();
    CHECK_FALSE(kernels::simd_level().empty());
    CHECK_FALSE(kernels::supported_simd_levels().empty());
    CHECK(hwy::GetChosenTarget().GetIndex() == dispatched);
  });
}
#endif

}  // namespace
}  // namespace tailrace
