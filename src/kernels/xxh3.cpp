#include "kernels/xxh3.h"

// By itself, xxHash compiles only the loop for the baseline. These are its switches for a caller that dispatches.
#if defined(__x86_64__) && !defined(XXH_X86DISPATCH)
#include <immintrin.h>
#define XXH_X86DISPATCH
#define XXH_DISPATCH_AVX2 1
#define XXH_DISPATCH_AVX512 1
#define XXH_TARGET_AVX2 __attribute__((target("avx2")))
#define XXH_TARGET_AVX512 __attribute__((target("avx512f")))
#endif
#include <xxhash.h>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/xxh3.cpp"
#include <hwy/foreach_target.h>  // Includes this file again for each target.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tailrace::kernels::HWY_NAMESPACE {

uint64_t xxh3_of_long(ByteSpan bytes) {
#if HWY_TARGET == HWY_AVX3_DL
  return XXH3_hashLong_64b_internal(bytes.data(), bytes.size(), XXH3_kSecret, sizeof(XXH3_kSecret),
                                    XXH3_accumulate_avx512, XXH3_scrambleAcc_avx512);
#elif HWY_TARGET == HWY_AVX2
  return XXH3_hashLong_64b_internal(bytes.data(), bytes.size(), XXH3_kSecret, sizeof(XXH3_kSecret),
                                    XXH3_accumulate_avx2, XXH3_scrambleAcc_avx2);
#else
  return XXH3_64bits(bytes.data(), bytes.size());
#endif
}

}  // namespace tailrace::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "kernels/call.h"

namespace tailrace::kernels {

uint64_t xxh3(ByteSpan bytes) {
  if (bytes.size() <= XXH3_MIDSIZE_MAX) return XXH3_64bits(bytes.data(), bytes.size());
  return TAILRACE_CALL(xxh3_of_long, bytes);
}

}  // namespace tailrace::kernels
#endif
