#include "dataset/type_name.h"

#include <optional>

#include "base/ascii.h"
#include "base/error.h"
#include "values/parse.h"
#include "values/zones.h"

namespace tailrace {
namespace {

constexpr TimeUnit kClockUnits[] = {TimeUnit::kSecond, TimeUnit::kMilli, TimeUnit::kMicro, TimeUnit::kNano};

/// Every type that takes no numbers and no zone, under its own name and under those that pyarrow also knows.
std::vector<std::pair<std::string, TypePtr>> simple_types() {
  std::vector<std::pair<std::string, TypePtr>> types{
      {"boolean", bool_type(true)},
      {"float16", number_type(NumberType::kF16, true)},
      {"float32", number_type(NumberType::kF32, true)},
      {"float64", number_type(NumberType::kF64, true)},
      {"utf8", utf8_type(true)},
      {"large_string", utf8_type(true)},
      {"string_view", utf8_type(true)},
      {"large_binary", binary_type(true)},
      {"binary_view", binary_type(true)},
      {"date32", temporal_type(Kind::kDate, TimeUnit::kDay, true)},
      {"date64", temporal_type(Kind::kDate, TimeUnit::kMilli, true)},
  };
  const auto add = [&](const TypePtr& type) { types.emplace_back(type->to_string(), type); };
  add(bool_type(true));
  add(utf8_type(true));
  add(binary_type(true));
  for (int number = 0; number <= static_cast<int>(NumberType::kF64); ++number) {
    add(number_type(static_cast<NumberType>(number), true));
  }
  for (const TimeUnit unit : {TimeUnit::kDay, TimeUnit::kMilli}) add(temporal_type(Kind::kDate, unit, true));
  for (const Kind kind : {Kind::kTime, Kind::kTimestamp, Kind::kDuration}) {
    for (const TimeUnit unit : kClockUnits) add(temporal_type(kind, unit, true));
  }
  return types;
}

/// The text between `opening` and `closing`, if the name has that form.
std::optional<std::string_view> between(std::string_view name, std::string_view opening, char closing) {
  if (name.size() <= opening.size() || !name.starts_with(opening) || !name.ends_with(closing)) return std::nullopt;
  return name.substr(opening.size(), name.size() - opening.size() - 1);
}

TypePtr parse_decimal(std::string_view name) {
  constexpr std::pair<std::string_view, int> kDigitsByName[] = {
      {"decimal(", 76}, {"decimal32(", 9}, {"decimal64(", 18}, {"decimal128(", 38}, {"decimal256(", 76}};
  for (const auto& [opening, most_digits] : kDigitsByName) {
    const auto numbers = between(name, opening, ')');
    const size_t comma = numbers ? numbers->find(',') : std::string_view::npos;
    if (comma == std::string_view::npos) continue;
    const auto precision = parse_int64(numbers->substr(0, comma));
    const auto scale = parse_int64(numbers->substr(comma + 1));
    if (precision >= 1 && precision <= most_digits && scale >= INT8_MIN && scale <= INT8_MAX) {
      return decimal_type(*precision, *scale, true);
    }
    fail(ErrorCode::kInvalidArgument, "{} needs a precision from 1 to {}, and a scale from {} to {}", name, most_digits,
         INT8_MIN, INT8_MAX);
  }
  return nullptr;
}

TypePtr parse_zoned_timestamp(std::string_view name) {
  for (const TimeUnit unit : kClockUnits) {
    std::string opening = temporal_type(Kind::kTimestamp, unit)->to_string();
    opening.replace(opening.size() - 1, 1, ",tz=");
    const auto zone = between(name, opening, ']');
    if (!zone || zone->empty()) continue;
    check_zone(*zone);
    return temporal_type(Kind::kTimestamp, unit, true, std::string(*zone));
  }
  return nullptr;
}

TypePtr parse_fixed_binary(std::string_view name) {
  const auto size = parse_int64(between(name, "fixed_size_binary[", ']').value_or(""));
  return size >= 1 && size <= INT32_MAX ? fixed_binary_type(*size, true) : nullptr;
}

}  // namespace

TypePtr parse_type_name(std::string_view name) {
  std::string compact(name);
  std::erase_if(compact, ascii::is_space);
  for (const auto parse : {parse_decimal, parse_zoned_timestamp, parse_fixed_binary}) {
    if (TypePtr type = parse(compact)) return type;
  }
  std::vector<std::string> known{"decimal128(10, 2)"};
  for (const auto& [spelling, type] : simple_types()) {
    if (ascii::equal_ignoring_case(spelling, compact)) return type;
    known.push_back(spelling);
  }
  fail(ErrorCode::kInvalidArgument,
       "\"{}\" is no type; they are spelt like int64, double, string, date32, timestamp[us] and decimal128(10, 2){}",
       name, suggest_nearest(name, known));
}

}  // namespace tailrace
