#include "array/decimals.h"

#include "base/int256.h"
#include "kernels/integers.h"

namespace tailrace {

bool may_exceed_precision(const Type& type, unsigned width) { return Int256::power_of_ten(type.precision).fits(width); }

bool fit_precision(const Type& type, const std::byte* values, uint64_t count, unsigned width) {
  if (count == 0 || !may_exceed_precision(type, width)) return true;
  const Int256 bound = Int256::power_of_ten(type.precision);
  if (width <= 8) {
    const auto [min, max] = kernels::find_extremes(values, count, width, true);
    return static_cast<int64_t>(min) > -bound.low() && static_cast<int64_t>(max) < bound.low();
  }
  bool fit = true;
  if (width == 16) {
    const auto greatest = static_cast<Uint128>(bound.low() - 1);
    for (uint64_t i = 0; i < count; ++i) fit &= load<Uint128>(values + 16 * i) + greatest <= 2 * greatest;
    return fit;
  }
  const Int256 negative_bound = -bound;
  for (uint64_t i = 0; i < count; ++i) {
    const auto value = load<Int256>(values + 32 * i);
    fit &= value < bound && value > negative_bound;
  }
  return fit;
}

void copy_decimals(const Array& array, const Selection& rows, const std::byte* values, unsigned width, FixedSpan out) {
  const Type& type = *array.type();
  kernels::resize_integers(values, width, true, rows.size(), out.data, out.width);
  if (fit_precision(type, values, rows.size(), width)) return;
  const Bitmap valid = array.validity(rows);
  for (uint64_t i = 0; i < rows.size(); ++i) {
    if (fit_precision(type, values + i * width, 1, width)) continue;
    if (valid.empty() || valid[i]) array.reject("row {} has more digits than {} allows", rows[i], type.to_string());
    std::memset(out.from(i).data, 0, out.width);
  }
}

}  // namespace tailrace
