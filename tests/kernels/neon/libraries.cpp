// What the kernels take from libraries that are fetched for the host's processor only.
#include <hwy/targets.h>

#include "kernels/utf8.h"
#include "support/utf8.h"

static_assert(HWY_STATIC_TARGET == HWY_NEON_WITHOUT_AES);

int64_t hwy::SupportedTargets() { return HWY_STATIC_TARGET; }
void hwy::DisableTargets(int64_t) {}

bool tailrace::kernels::is_utf8(std::string_view text) { return testing::is_utf8(text); }
