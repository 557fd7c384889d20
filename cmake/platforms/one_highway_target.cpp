// All that Tailrace takes from Highway's library is the choice of a target, and on Arm it has only one.
#include <hwy/targets.h>

static_assert(HWY_STATIC_TARGET == HWY_NEON_WITHOUT_AES);

int64_t hwy::SupportedTargets() { return HWY_STATIC_TARGET; }
void hwy::DisableTargets(int64_t) {}
