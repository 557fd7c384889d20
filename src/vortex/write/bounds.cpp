#include "vortex/write/bounds.h"

#include "array/scalar.h"
#include "values/calendar.h"
#include "values/short_bounds.h"

namespace tailrace::vortex {
namespace {

bool is_in_calendar(const Scalar& scalar, const Type& type) {
  const auto* ticks = std::get_if<Int256>(&scalar);
  if (ticks == nullptr || type.kind < Kind::kDate || type.kind > Kind::kTimestamp) return true;
  const int64_t day = floor_divide(static_cast<int64_t>(ticks->low()), ticks_per_day(type.unit)).quotient;
  if (type.kind == Kind::kTime) return day == 0;
  // The years -9999 to 9999, less the days at each end that a time zone could carry beyond them.
  return day >= days_from_civil({-9999, 1, 4}) && day <= days_from_civil({9999, 12, 29});
}

void store_fixed(const Scalar& scalar, unsigned width, std::byte* out) {
  if (const auto* integer = std::get_if<Int256>(&scalar)) {
    std::memcpy(out, integer->words.data(), width);
  } else {
    store_float(std::get<double>(scalar), width, out);
  }
}

}  // namespace

bool has_stored_bounds(const Type& type) { return has_order(type) && type.kind != Kind::kFixedBinary; }

Bound lower_bound_for(const Scalar& min, const Type& type) {
  if (const auto* value = std::get_if<std::string>(&min)) {
    return {short_lower_bound(*value, type.kind == Kind::kUtf8), value->size() <= kBoundBytes};
  }
  return is_in_calendar(min, type) ? Bound{min} : Bound{{}, false};
}

Bound upper_bound_for(const Scalar& max, const Type& type) {
  if (const auto* value = std::get_if<std::string>(&max)) {
    const std::optional<std::string> bound = short_upper_bound(*value, type.kind == Kind::kUtf8);
    return bound ? Bound{*bound, value->size() <= kBoundBytes} : Bound{{}, false};
  }
  return is_in_calendar(max, type) ? Bound{max} : Bound{{}, false};
}

Column column_of_scalars(std::span<const Scalar> scalars, const Field& field) {
  Column column{.size = scalars.size()};
  Bitmap valid(scalars.size(), false);
  for (size_t row = 0; row < scalars.size(); ++row) valid.set(row, is_known(scalars[row]));
  column.null_count = scalars.size() - valid.view().count_set();

  if (field.type->shape() == Shape::kBits) {
    Bitmap bits(scalars.size(), false);
    valid.view().for_each(true, [&](uint64_t row) { bits.set(row, std::get<bool>(scalars[row])); });
    column.values = bits.finish();
  } else if (field.type->shape() == Shape::kBytes) {
    Vector<std::byte> bytes;
    Vector<int32_t> offsets(1, 0);
    for (const Scalar& scalar : scalars) {
      if (is_known(scalar)) bytes.append(bytes_of(std::get<std::string>(scalar)));
      offsets.push_back(static_cast<int32_t>(bytes.size()));
    }
    column.offsets = offsets.finish();
    column.data.push_back(bytes.finish());
  } else {
    const unsigned width = field.width();
    Vector<std::byte> values(scalars.size() * width, std::byte{0});
    valid.view().for_each(true, [&](uint64_t row) { store_fixed(scalars[row], width, &values[row * width]); });
    column.values = values.finish();
  }
  if (column.null_count != 0) column.validity = valid.finish();
  return column;
}

}  // namespace tailrace::vortex
