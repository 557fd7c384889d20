#pragma once

#include <cstdint>

#include "base/numbers.h"

namespace tailrace {

/// A machine number. The values are those that Vortex stores.
enum class NumberType : uint8_t { kU8, kU16, kU32, kU64, kI8, kI16, kI32, kI64, kF16, kF32, kF64 };

constexpr bool is_integer(NumberType type) { return type <= NumberType::kI64; }
constexpr bool is_unsigned(NumberType type) { return type <= NumberType::kU64; }
constexpr bool is_signed_integer(NumberType type) { return is_integer(type) && !is_unsigned(type); }
constexpr bool is_float(NumberType type) { return !is_integer(type); }

constexpr unsigned width_of(NumberType type) {
  const auto index = static_cast<unsigned>(type);
  return is_float(type) ? 2U << (index - 8) : 1U << (index % 4);
}

constexpr NumberType unsigned_type(unsigned width) { return static_cast<NumberType>(std::countr_zero(width)); }
constexpr NumberType signed_type(unsigned width) { return static_cast<NumberType>(4 + std::countr_zero(width)); }

/// As pyarrow prints it, such as "int32".
const char* name_of(NumberType type);

/// Calls `visit.operator()<T>()` with the C++ type of an integer type.
template <class Visit>
decltype(auto) visit_integer(NumberType type, Visit&& visit) {
  switch (type) {
    case NumberType::kI8: return visit.template operator()<int8_t>();
    case NumberType::kI16: return visit.template operator()<int16_t>();
    case NumberType::kI32: return visit.template operator()<int32_t>();
    case NumberType::kI64: return visit.template operator()<int64_t>();
    default: return visit_unsigned(width_of(type), visit);
  }
}

/// IEEE half precision, given as its bits. Rounding is to the nearest, ties to even.
float half_to_float(uint16_t half);
uint16_t float_to_half(float value);

/// Writes `value` as a float of `width` bytes, which is 2, 4 or 8.
void store_float(double value, unsigned width, void* out);

}  // namespace tailrace
