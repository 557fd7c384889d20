#include "vortex/write/bounds.h"

#include "array/scalar.h"
#include "values/calendar.h"

namespace tailrace::vortex {
namespace {

bool is_in_calendar(const Scalar& scalar, const Type& type) {
  const auto* ticks = std::get_if<Int256>(&scalar);
  if (ticks == nullptr || type.kind < Kind::kDate || type.kind > Kind::kTimestamp) return true;
  const int64_t ticks_per_day = type.unit == TimeUnit::kDay ? 1 : kSecondsPerDay * ticks_per_second(type.unit);
  const int64_t day = floor_divide(static_cast<int64_t>(ticks->low()), ticks_per_day).quotient;
  if (type.kind == Kind::kTime) return day == 0;
  // The years -9999 to 9999, less the days at each end that a time zone could carry beyond them.
  return day >= days_from_civil({-9999, 1, 4}) && day <= days_from_civil({9999, 12, 29});
}

bool continues_character(char byte) { return (byte & 0xC0) == 0x80; }

std::string cut(const std::string& value, const Type& type) {
  size_t size = kBoundBytes;
  while (type.kind == Kind::kUtf8 && size > 0 && continues_character(value[size])) --size;
  return value.substr(0, size);
}

/// The least short string above all that start with `prefix`, if there is one. In text only a character's last byte is
/// raised, and only where that gives another character of as many bytes.
Scalar raise(std::string prefix, const Type& type) {
  const bool is_text = type.kind == Kind::kUtf8;
  while (!prefix.empty()) {
    const auto last = static_cast<uint8_t>(prefix.back());
    if (is_text ? last != 0x7F && last != 0xBF : last != 0xFF) {
      prefix.back() = static_cast<char>(last + 1);
      return prefix;
    }
    while (is_text && prefix.size() > 1 && continues_character(prefix.back())) prefix.pop_back();
    prefix.pop_back();
  }
  return {};
}

const std::string* long_string(const Scalar& scalar) {
  const auto* value = std::get_if<std::string>(&scalar);
  return value != nullptr && value->size() > kBoundBytes ? value : nullptr;
}

void store_fixed(const Scalar& scalar, unsigned width, std::byte* out) {
  if (const auto* integer = std::get_if<Int256>(&scalar)) {
    std::memcpy(out, integer->words.data(), width);
  } else if (const double value = std::get<double>(scalar); width == 8) {
    store(out, value);
  } else if (width == 4) {
    store(out, static_cast<float>(value));
  } else {
    store(out, float_to_half(static_cast<float>(value)));
  }
}

}  // namespace

bool has_stored_bounds(const Type& type) { return has_order(type) && type.kind != Kind::kFixedBinary; }

Bound lower_bound_for(const Scalar& min, const Type& type) {
  if (const std::string* value = long_string(min)) return {cut(*value, type), false};
  return is_in_calendar(min, type) ? Bound{min} : Bound{{}, false};
}

Bound upper_bound_for(const Scalar& max, const Type& type) {
  if (const std::string* value = long_string(max)) return {raise(cut(*value, type), type), false};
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
