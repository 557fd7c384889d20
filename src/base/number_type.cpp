#include "base/number_type.h"

#include <hwy/base.h>

#include "base/assert.h"

namespace tailrace {

const char* name_of(NumberType type) {
  static constexpr const char* kNames[] = {"uint8", "uint16", "uint32",    "uint64", "int8",  "int16",
                                           "int32", "int64",  "halffloat", "float",  "double"};
  return kNames[static_cast<size_t>(type)];
}

float half_to_float(uint16_t half) {
  constexpr uint16_t kExponentBits = 0x7C00;
  if ((half & kExponentBits) == kExponentBits) {  // Highway's portable conversion does not know infinity and NaN.
    return std::bit_cast<float>(uint32_t{half & 0x8000U} << 16 | 0x7F800000 | uint32_t{half & 0x3FFU} << 13);
  }
  return hwy::F32FromF16(hwy::BitCastScalar<hwy::float16_t>(half));
}

uint16_t float_to_half(float value) { return hwy::BitCastScalar<uint16_t>(hwy::F16FromF32(value)); }

void store_float(double value, unsigned width, void* out) {
  if (width == sizeof(double)) return store(out, value);
  if (width == sizeof(float)) return store(out, static_cast<float>(value));
  TAILRACE_ASSERT(width == 2);
  store(out, float_to_half(static_cast<float>(value)));
}

}  // namespace tailrace
