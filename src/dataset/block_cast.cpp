#include "dataset/block_cast.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "array/bytes_builder.h"
#include "base/assert.h"
#include "dataset/widening.h"
#include "expr/keys.h"
#include "kernels/utf8.h"
#include "values/calendar.h"
#include "values/parse.h"
#include "values/zones.h"

namespace tailrace {
namespace {

/// The digits of a decimal that always fit 64 and 128 bits.
constexpr int kDigitsIn64Bits = 18;
constexpr int kDigitsIn128Bits = 38;

template <class T>
using Block = std::array<T, kBlockRows>;

/// Whether values are stored as integers of at most `digits` digits, or of 64 bits.
bool is_stored_as_integer(const Type& type, int digits) {
  return type.has_integer() || (type.kind == Kind::kDecimal && type.precision <= digits);
}

bool is_single_or_double(const Type& type) { return type.has_float() && type.number != NumberType::kF16; }

/// A null row may hold any bytes, which must not look like an unusual value.
template <class T>
void clear_null_rows(std::span<T> values, BitView valid) {
  if (valid) valid.for_each(false, [&](uint64_t row) { values[row] = 0; });
}

template <class T>
bool all_within(std::span<T> values, T least, T greatest) {
  bool is_outside = false;
  for (const T value : values) is_outside |= !(value >= least && value <= greatest);
  return !is_outside;
}

/// Returns false for an unsigned value that `Wide` cannot hold.
template <class Wide>
bool read_stored_integers(const Array& source, const Selection& rows, BitView valid, std::span<Wide> values) {
  if (source.type()->kind == Kind::kDecimal) {
    source.read_fixed(rows, values.data());
    clear_null_rows(values, valid);
    return true;
  }
  Block<int64_t> block;
  const std::span<int64_t> integers(block.data(), values.size());
  read_resized(source, rows, integers.data());
  clear_null_rows(integers, valid);
  std::ranges::copy(integers, values.begin());
  return source.type()->number != NumberType::kU64 || all_within<int64_t>(integers, 0, INT64_MAX);
}

void read_doubles(const Array& source, const Selection& rows, BitView valid, std::span<double> values) {
  if (source.type()->number == NumberType::kF64) {
    source.read_fixed(rows, values.data());
  } else {
    Block<float> singles;
    source.read_fixed(rows, singles.data());
    std::copy_n(singles.begin(), values.size(), values.begin());
  }
  clear_null_rows(values, valid);
}

template <class Stored, class T>
void store_as(std::span<T> values, FixedSpan slots) {
  for (size_t i = 0; i < values.size(); ++i) store(slots.data + i * sizeof(Stored), static_cast<Stored>(values[i]));
}

/// The values of `to` that `Wide` holds too.
template <class Wide>
std::pair<Wide, Wide> integer_range(const Type& to) {
  const Int256 greatest = sizeof(Wide) == sizeof(int64_t) ? Int256(INT64_MAX) : Int256::power_of_ten(kDigitsIn128Bits);
  const KeyRange range = key_range(to);
  return {static_cast<Wide>(std::max(range.min, -greatest).low()),
          static_cast<Wide>(std::min(range.max, greatest).low())};
}

/// What stored integers are multiplied or divided by. At least one of the two is 1.
struct Rescaling {
  int64_t multiplier = 1;
  int64_t divisor = 1;
};

std::optional<Rescaling> rescaling_between(const Type& from, const Type& to) {
  if (is_temporal(from) && is_temporal(to)) {
    const int64_t old_tick = nanoseconds_per_tick(from.unit);
    const int64_t new_tick = nanoseconds_per_tick(to.unit);
    return old_tick >= new_tick ? Rescaling{.multiplier = old_tick / new_tick}
                                : Rescaling{.divisor = new_tick / old_tick};
  }
  const int digits = to.scale - from.scale;
  if (is_temporal(from) || is_temporal(to) || std::abs(digits) > kDigitsIn64Bits) return std::nullopt;
  const auto power = static_cast<int64_t>(Int256::power_of_ten(std::abs(digits)).low());
  return digits >= 0 ? Rescaling{.multiplier = power} : Rescaling{.divisor = power};
}

/// Appends nothing and returns false if a value would be rounded or would not fit.
template <class Wide>
bool append_integers(std::span<Wide> values, Rescaling rescaling, const Type& to, Builder& out) {
  if (rescaling.divisor != 1) {
    for (Wide& value : values) {
      if (value % rescaling.divisor != 0) return false;
      value /= rescaling.divisor;
    }
  }
  const auto [least, greatest] = integer_range<Wide>(to);
  if (!all_within<Wide>(values, least / rescaling.multiplier, greatest / rescaling.multiplier)) return false;
  if (rescaling.multiplier != 1) {
    for (Wide& value : values) value *= rescaling.multiplier;
  }
  const FixedSpan slots = out.as<FixedBuilder>().extend(values.size());
  if (slots.width == sizeof(Int256)) {
    store_as<Int256>(values, slots);
  } else if (slots.width == sizeof(Int128)) {
    store_as<Int128>(values, slots);
  } else {
    visit_unsigned(slots.width, [&]<class Stored>() { store_as<Stored>(values, slots); });
  }
  return true;
}

/// Appends nothing and returns false if a finite value would become infinite.
bool append_floats(std::span<double> values, const Type& to, Builder& out) {
  if (to.number == NumberType::kF64) {
    store_as<double>(values, out.as<FixedBuilder>().extend(values.size()));
    return true;
  }
  const auto overflows = [](double value) {
    return std::isfinite(value) && std::abs(value) > std::numeric_limits<float>::max();
  };
  if (std::ranges::any_of(values, overflows)) return false;
  store_as<float>(values, out.as<FixedBuilder>().extend(values.size()));
  return true;
}

template <class Wide>
bool integers_to_integers(const Array& source, const Selection& rows, BitView valid, const Type& to, Builder& out) {
  const std::optional<Rescaling> rescaling = rescaling_between(*source.type(), to);
  Block<Wide> block;
  const std::span<Wide> values(block.data(), rows.size());
  return rescaling && read_stored_integers(source, rows, valid, values) && append_integers(values, *rescaling, to, out);
}

/// An integer within the float's mantissa is exact, and so is a small power of ten. Their quotient is then rounded
/// once.
bool integers_to_floats(const Array& source, const Selection& rows, BitView valid, const Type& to, Builder& out) {
  const int scale = source.type()->scale;
  const bool is_double = to.number == NumberType::kF64;
  if (scale < 0 || scale > (is_double ? kDigitsIn64Bits : 0)) return false;
  const int64_t exact =
      int64_t{1} << (is_double ? std::numeric_limits<double>::digits : std::numeric_limits<float>::digits);
  Block<int64_t> block;
  const std::span<int64_t> integers(block.data(), rows.size());
  if (!read_stored_integers(source, rows, valid, integers) || !all_within(integers, -exact, exact)) return false;

  Block<double> values;
  const auto power = static_cast<double>(Int256::power_of_ten(scale).low());
  for (size_t i = 0; i < integers.size(); ++i) values[i] = static_cast<double>(integers[i]) / power;
  return append_floats({values.data(), integers.size()}, to, out);
}

bool cast_floats(const Array& source, const Selection& rows, BitView valid, const Type& to, Builder& out) {
  Block<double> block;
  const std::span<double> values(block.data(), rows.size());
  read_doubles(source, rows, valid, values);
  if (to.has_float()) return append_floats(values, to, out);

  if (!all_within(values, -0x1p62, 0x1p62)) return false;
  Block<int64_t> integers;
  for (size_t i = 0; i < values.size(); ++i) {
    integers[i] = static_cast<int64_t>(values[i]);
    if (static_cast<double>(integers[i]) != values[i]) return false;
  }
  return append_integers<int64_t>({integers.data(), values.size()}, {}, to, out);
}

/// The stored integer of the type `to` that `text` spells exactly.
std::optional<Int128> parse_stored_integer(std::string_view text, const Type& to) {
  if (to.kind == Kind::kNumber) return parse_int64(text);
  if (to.kind == Kind::kDecimal) {
    const std::optional<DecimalText> number = DecimalText::parse(text);
    if (!number) return std::nullopt;
    const DecimalText::Scaled scaled = number->at_scale(to.scale);
    return scaled.exact && scaled.floor.fits(sizeof(Int128)) ? std::optional(scaled.floor.low()) : std::nullopt;
  }
  const std::optional<ParsedTimestamp> at = is_date_or_timestamp(to) ? parse_timestamp(text) : std::nullopt;
  if (!at || (!at->has_offset && needs_offset(to))) return std::nullopt;
  const Int128 nanoseconds = Int128{at->seconds} * kNanosPerSecond + at->nanoseconds;
  const int64_t tick = nanoseconds_per_tick(to.unit);
  return nanoseconds % tick == 0 ? std::optional(nanoseconds / tick) : std::nullopt;
}

template <class T, class Parse>
bool parse_rows(const Column& texts, BitView valid, std::span<T> values, const Parse& parse) {
  for (uint64_t row = 0; row < texts.size; ++row) {
    const std::optional<T> value = !valid || valid[row] ? parse(texts.string_at(row)) : T{0};
    if (!value) return false;
    values[row] = *value;
  }
  return true;
}

bool parse_texts(const Column& texts, BitView valid, const Type& to, Builder& out) {
  if (to.has_float()) {
    const auto parse_finite = [](std::string_view text) {
      const std::optional<double> number = parse_double(text);
      return number && std::isfinite(*number) ? number : std::nullopt;
    };
    Block<double> block;
    const std::span<double> values(block.data(), texts.size);
    return parse_rows(texts, valid, values, parse_finite) && append_floats(values, to, out);
  }
  Block<Int128> block;
  const std::span<Int128> values(block.data(), texts.size);
  const auto parse = [&](std::string_view text) { return parse_stored_integer(text, to); };
  return parse_rows(texts, valid, values, parse) && append_integers(values, {}, to, out);
}

/// Between text and binary.
bool copy_strings(const Column& strings, BitView valid, const Type& to, Builder& out) {
  const auto string_at = [&](uint64_t row) {
    return !valid || valid[row] ? strings.string_at(row) : std::string_view();
  };
  for (uint64_t row = 0; row < strings.size && to.kind == Kind::kUtf8; ++row) {
    if (!kernels::is_utf8(string_at(row))) return false;
  }
  for (uint64_t row = 0; row < strings.size; ++row) out.as<BytesBuilder>().append(string_at(row));
  return true;
}

}  // namespace

bool try_cast_block(const Array& source, const Selection& rows, BitView valid, const Type& to, Builder& out) {
  TAILRACE_ASSERT(rows.size() <= kBlockRows);
  const Type& from = *source.type();
  const bool to_integers = is_stored_as_integer(to, kDigitsIn128Bits);
  if (from.shape() == Shape::kBytes) {
    const auto strings = [&] { return decode(source, rows, working_form({.type = source.type()})); };
    if (to.shape() == Shape::kBytes) return copy_strings(strings(), valid, to, out);
    const bool can_parse =
        from.kind == Kind::kUtf8 && (to_integers || (to.has_float() && to.number == NumberType::kF64));
    return can_parse && parse_texts(strings(), valid, to, out);
  }
  if (is_single_or_double(from)) {
    return (is_single_or_double(to) || is_plain_integer(to)) && cast_floats(source, rows, valid, to, out);
  }
  if (is_stored_as_integer(from, kDigitsIn64Bits)) {
    if (is_single_or_double(to)) return integers_to_floats(source, rows, valid, to, out);
    if (is_stored_as_integer(to, kDigitsIn64Bits)) return integers_to_integers<int64_t>(source, rows, valid, to, out);
  }
  return is_stored_as_integer(from, kDigitsIn128Bits) && to_integers &&
         integers_to_integers<Int128>(source, rows, valid, to, out);
}

}  // namespace tailrace
