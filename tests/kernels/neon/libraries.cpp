// What the kernels take from libraries that are fetched for the host's processor only.
#include <hwy/targets.h>

static_assert(HWY_STATIC_TARGET == HWY_NEON_WITHOUT_AES);

int64_t hwy::SupportedTargets() { return HWY_STATIC_TARGET; }
void hwy::DisableTargets(int64_t) {}
