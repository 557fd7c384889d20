#include "dataset/type_name.h"

#include <optional>
#include <set>

#include "base/ascii.h"
#include "base/error.h"
#include "base/limits.h"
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

TypePtr parse_flat_type(std::string_view name) {
  static const std::vector<std::pair<std::string, TypePtr>> kSimpleTypes = simple_types();
  std::string compact(name);
  std::erase_if(compact, ascii::is_space);
  for (const auto& [spelling, type] : kSimpleTypes) {
    if (ascii::equal_ignoring_case(spelling, compact)) return type;
  }
  for (const auto parse : {parse_decimal, parse_zoned_timestamp, parse_fixed_binary}) {
    if (TypePtr type = parse(compact)) return type;
  }
  std::vector<std::string> known{"decimal128(10, 2)"};
  for (const auto& simple : kSimpleTypes) known.push_back(simple.first);
  fail(ErrorCode::kInvalidArgument,
       "\"{}\" is no type; they are spelt like int64, double, string, date32, timestamp[us], decimal128(10, 2) and "
       "list<int64>{}",
       name, suggest_nearest(name, known));
}

/// Cuts the text at each `separator` that is not within brackets.
std::vector<std::string_view> split_outside_brackets(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  int64_t depth = 0;
  size_t begin = 0;
  for (size_t i = 0; i <= text.size(); ++i) {
    if (i == text.size() || (text[i] == separator && depth == 0)) {
      parts.push_back(ascii::trim(text.substr(begin, i - begin)));
      begin = i + 1;
    } else {
      depth += std::string_view("<[(").find(text[i]) != std::string_view::npos;
      depth -= std::string_view(">])").find(text[i]) != std::string_view::npos;
    }
  }
  return parts;
}

TypePtr parse_type_at(std::string_view name, unsigned depth);

/// Such as "fare: double not null", or only "double" where there is a `usual_name`.
Field parse_field_name(std::string_view text, std::string_view usual_name, unsigned depth) {
  constexpr std::string_view kNotNull = " not null";
  const std::vector<std::string_view> parts = split_outside_brackets(text, ':');
  if (parts.size() == 1 && usual_name.empty()) {
    fail(ErrorCode::kInvalidArgument, "\"{}\" is no field of a struct; they are spelt like fare: double", text);
  }
  std::string_view type = parts.back();
  const std::string_view before = ascii::trim(text.substr(0, type.data() - text.data()));
  const std::string_view name = parts.size() == 1 ? usual_name : ascii::trim(before.substr(0, before.size() - 1));
  if (type.ends_with(kNotNull)) type.remove_suffix(kNotNull.size());
  return {std::string(name), parse_type_at(type, depth + 1)};
}

TypePtr parse_struct_name(std::string_view inside, unsigned depth) {
  std::vector<Field> fields;
  std::set<std::string> names;
  for (const std::string_view part : split_outside_brackets(inside, ',')) {
    fields.push_back(parse_field_name(part, {}, depth));
    if (!names.insert(fields.back().name).second) {
      fail(ErrorCode::kInvalidArgument, "a struct has the field \"{}\" twice", fields.back().name);
    }
  }
  return struct_type(std::move(fields), true);
}

TypePtr parse_map_name(std::string_view inside, unsigned depth) {
  const std::vector<std::string_view> parts = split_outside_brackets(inside, ',');
  const bool keys_sorted = parts.size() == 3 && parts[2] == "keys_sorted";
  if (parts.size() != 2 && !keys_sorted) return nullptr;
  // pyarrow adds the names that are not the usual ones, as in "int64 ('scores')".
  const auto parse_part = [&](size_t i) {
    return parse_type_at(parts[i].substr(0, parts[i].ends_with("')") ? parts[i].rfind(" ('") : parts[i].size()),
                         depth + 2);
  };
  return map_type({"key", with_nullable(parse_part(0), false)}, {"value", parse_part(1)}, false, true);
}

TypePtr parse_nested_type(std::string_view name, unsigned depth) {
  const size_t open = name.find('<');
  const size_t close = name.rfind('>');
  if (close == name.npos || open > close) return nullptr;
  const std::string_view kind = ascii::trim(name.substr(0, open));
  const std::string_view inside = name.substr(open + 1, close - open - 1);
  const std::string_view after = ascii::trim(name.substr(close + 1));
  if (kind == "fixed_size_list") {
    const auto size = parse_int64(between(after, "[", ']').value_or(""));
    return size >= 1 && size <= INT32_MAX ? fixed_list_type(parse_field_name(inside, "item", depth), *size, true)
                                          : nullptr;
  }
  if (!after.empty()) return nullptr;
  if (kind == "list" || kind == "large_list" || kind == "list_view" || kind == "large_list_view") {
    return list_type(parse_field_name(inside, "item", depth), true);
  }
  if (kind == "struct") return parse_struct_name(inside, depth);
  return kind == "map" ? parse_map_name(inside, depth) : nullptr;
}

TypePtr parse_type_at(std::string_view name, unsigned depth) {
  if (depth > limits::kTypeDepth)
    fail(ErrorCode::kLimit, "the type is nested deeper than {} levels", limits::kTypeDepth);
  const TypePtr nested = parse_nested_type(name, depth);
  return nested ? nested : parse_flat_type(name);
}

}  // namespace

TypePtr parse_type_name(std::string_view name) { return parse_type_at(name, 1); }

}  // namespace tailrace
