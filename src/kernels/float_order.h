// The bits of floats as unsigned integers that sort as the floats do, with -0.0 below 0.0 and NaNs at the two ends.
#pragma once

#include <cstdint>

namespace tailrace::kernels {

template <class U>
constexpr U kSignBit = U{1} << (8 * sizeof(U) - 1);

template <class U>
constexpr U order_of_float(U bits) {
  return static_cast<U>(bits >= kSignBit<U> ? ~bits : bits ^ kSignBit<U>);
}

template <class U>
constexpr U float_of_order(U order) {
  return static_cast<U>(order >= kSignBit<U> ? order ^ kSignBit<U> : ~order);
}

}  // namespace tailrace::kernels
