#include "expr/keys.h"

#include <charconv>
#include <cmath>
#include <optional>

#include "base/ascii.h"
#include "base/error.h"
#include "values/calendar.h"
#include "values/parse.h"
#include "values/print.h"
#include "values/zones.h"

namespace tailrace {
namespace {

template <class T>
const T* get(const Literal& literal) {
  return std::get_if<T>(&literal.value());
}

[[noreturn]] void fail_mismatch(const Literal& literal, const Field& field) {
  const std::string column = field.name.empty() ? "" : format(", the type of column \"{}\"", field.name);
  fail(ErrorCode::kInvalidArgument, "{} is no value of {}{}", describe(literal), field.type->to_string(), column);
}

/// A double is spelt with its shortest digits, so that the param 0.05 equals the decimal 0.05.
std::optional<std::string> number_text(const Literal& literal) {
  if (const auto* value = get<int64_t>(literal)) return std::to_string(*value);
  if (const auto* value = get<uint64_t>(literal)) return std::to_string(*value);
  if (const auto* value = get<double>(literal)) return printed(print_double, *value);
  if (const auto* value = get<Literal::Decimal>(literal)) return value->text;
  if (const auto* value = get<std::string>(literal)) return std::string(ascii::trim(*value));
  return std::nullopt;
}

std::optional<KeyPosition> locate_number(const Literal& literal, const Type& type) {
  const auto* real = get<double>(literal);
  // The shortest digits of a large double are not those of the integer that it is.
  if (real != nullptr && type.kind != Kind::kDecimal && std::abs(*real) <= 0x1p64 && *real == std::trunc(*real)) {
    return KeyPosition{Int256(static_cast<Int128>(*real))};
  }
  const std::optional<std::string> text = number_text(literal);
  if (!text) return std::nullopt;
  if (const auto number = DecimalText::parse(*text)) {
    const DecimalText::Scaled scaled = number->at_scale(type.scale);
    return KeyPosition{scaled.floor, scaled.exact};
  }
  const std::optional<double> special = parse_double(*text);  // NaN or an infinity.
  if (!special) return std::nullopt;
  return KeyPosition{*special < 0 ? -Int256::power_of_ten(76) : Int256::power_of_ten(76), false};
}

KeyPosition locate_float(const Literal& literal, const Field& field) {
  const double rounded = round_literal(literal, field);
  // A finite number beyond the type's range lies between its greatest value and infinity.
  const bool overflows = std::isinf(rounded) && DecimalText::parse(*number_text(literal));
  return {Int256(float_key(rounded) - (overflows && rounded > 0 ? 1 : 0)), !overflows};
}

std::optional<KeyPosition> locate_boolean(const Literal& literal, const Type& type) {
  if (const auto* value = get<bool>(literal)) return KeyPosition{Int256(*value ? 1 : 0)};
  if (const auto* text = get<std::string>(literal)) {
    if (ascii::equal_ignoring_case(*text, "true")) return KeyPosition{Int256(1)};
    if (ascii::equal_ignoring_case(*text, "false")) return KeyPosition{Int256(0)};
  }
  return locate_number(literal, type);
}

Int128 total_nanoseconds(int64_t seconds, int64_t nanoseconds) {
  return Int128{seconds} * kNanosPerSecond + nanoseconds;
}

std::optional<Int128> nanoseconds_of(const Literal& literal, const Type& type) {
  const auto* text = get<std::string>(literal);
  if (type.kind == Kind::kDuration) {
    if (const auto* span = get<Literal::Duration>(literal)) return total_nanoseconds(span->seconds, span->nanoseconds);
  } else if (type.kind == Kind::kTime) {
    if (const auto* time = get<Literal::Time>(literal)) return time->nanoseconds;
    if (const auto time = text ? parse_time(ascii::trim(*text)) : std::nullopt) return time->nanoseconds;
  } else {
    if (const auto* date = get<Literal::Date>(literal)) return total_nanoseconds(date->days * kSecondsPerDay, 0);
    if (const auto* at = get<Literal::Timestamp>(literal)) return total_nanoseconds(at->seconds, at->nanoseconds);
    if (const auto at = text ? parse_timestamp(ascii::trim(*text)) : std::nullopt) {
      if (!at->has_offset && needs_offset(type)) fail_without_offset(describe(literal), type);
      return total_nanoseconds(at->seconds, at->nanoseconds);
    }
  }
  return std::nullopt;
}

std::optional<KeyPosition> locate_temporal(const Literal& literal, const Type& type) {
  const std::optional<Int128> nanoseconds = nanoseconds_of(literal, type);
  if (!nanoseconds) return std::nullopt;
  const int64_t tick = nanoseconds_per_tick(type.unit);
  const Int128 remainder = *nanoseconds % tick;
  return KeyPosition{Int256(*nanoseconds / tick - (remainder < 0 ? 1 : 0)), remainder == 0};
}

std::optional<KeyPosition> locate_uuid(std::string text) {
  constexpr size_t kBytes = 16;
  std::erase(text, '-');
  if (text.size() != 2 * kBytes) return std::nullopt;
  std::string bytes;
  for (const char* pair = text.data(); bytes.size() < kBytes; pair += 2) {
    uint8_t byte = 0;
    if (std::from_chars(pair, pair + 2, byte, 16).ptr != pair + 2) return std::nullopt;
    bytes += static_cast<char>(byte);
  }
  return KeyPosition{std::move(bytes)};
}

std::optional<KeyPosition> locate_string(const Literal& literal, const Field& field) {
  if (const auto* binary = get<Literal::Binary>(literal)) return KeyPosition{binary->bytes};
  const auto* text = get<std::string>(literal);
  if (text == nullptr) return std::nullopt;
  return field.extension_name() == "arrow.uuid" ? locate_uuid(*text) : KeyPosition{*text};
}

}  // namespace

void read_float_keys(const std::byte* values, NumberType type, uint64_t count, int64_t* keys) {
  if (type == NumberType::kF64) {
    for (uint64_t i = 0; i < count; ++i) keys[i] = float_key(load<double>(values + 8 * i));
  } else if (type == NumberType::kF32) {
    for (uint64_t i = 0; i < count; ++i) keys[i] = float_key(load<float>(values + 4 * i));
  } else {
    for (uint64_t i = 0; i < count; ++i) keys[i] = float_key(half_to_float(load<uint16_t>(values + 2 * i)));
  }
}

int64_t nanoseconds_per_tick(TimeUnit unit) {
  return unit == TimeUnit::kDay ? kSecondsPerDay * kNanosPerSecond : kNanosPerSecond / ticks_per_second(unit);
}

Scalar key_of(const Scalar& bound) {
  if (const auto* real = std::get_if<double>(&bound)) return Int256(float_key(*real));
  if (const auto* flag = std::get_if<bool>(&bound)) return Int256(*flag ? 1 : 0);
  return bound;
}

Scalar next_key(const Scalar& key) {
  if (const auto* text = std::get_if<std::string>(&key)) return *text + '\0';
  return std::get<Int256>(key) + 1;
}

bool has_string_keys(const Type& type) { return type.shape() == Shape::kBytes || type.kind == Kind::kFixedBinary; }

KeyRange key_range(const Type& type) {
  if (type.kind == Kind::kBool) return {0, 1};
  if (type.has_float()) return {float_key(-HUGE_VAL), kNanKey};
  if (type.kind == Kind::kDecimal) {
    const Int256 max = Int256::power_of_ten(type.precision) - 1;
    return {-max, max};
  }
  const Int128 count = Int128{1} << (8 * type.width());
  return is_unsigned(type.number) ? KeyRange{0, count - 1} : KeyRange{-count / 2, count / 2 - 1};
}

KeyPosition locate_literal(const Literal& literal, const Field& field) {
  const Type& type = *field.type;
  std::optional<KeyPosition> position;
  if (type.has_float()) {
    position = locate_float(literal, field);
  } else if (type.kind == Kind::kNumber || type.kind == Kind::kDecimal) {
    position = locate_number(literal, type);
  } else if (type.has_number()) {
    position = locate_temporal(literal, type);
  } else if (type.kind == Kind::kBool) {
    position = locate_boolean(literal, type);
  } else if (has_string_keys(type)) {
    position = locate_string(literal, field);
  }
  if (!position) fail_mismatch(literal, field);
  return std::move(*position);
}

double round_literal(const Literal& literal, const Field& field) {
  const std::optional<std::string> text = number_text(literal);
  const std::optional<double> wide = text ? parse_double(*text) : std::nullopt;
  if (!wide) fail_mismatch(literal, field);
  if (field.type->number == NumberType::kF64) return *wide;
  const float narrow = *parse_float(*text);  // From the text again, since rounding twice can differ.
  return field.type->number == NumberType::kF32 ? narrow : half_to_float(float_to_half(narrow));
}

std::string describe(const Literal& literal) {
  if (const auto* text = get<std::string>(literal)) return format("the text '{:.60}'", *text);
  if (const auto* flag = get<bool>(literal)) return *flag ? "TRUE" : "FALSE";
  if (const auto text = number_text(literal)) return format("the number {:.90}", *text);
  if (get<Literal::Binary>(literal)) return "a binary value";
  if (get<Literal::Date>(literal) || get<Literal::Timestamp>(literal)) return "a date or timestamp";
  if (get<Literal::Time>(literal)) return "a time of day";
  if (get<Literal::Duration>(literal)) return "a duration";
  return literal.is_null() ? "NULL" : "a list";
}

}  // namespace tailrace
