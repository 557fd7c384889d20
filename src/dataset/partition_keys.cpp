#include "dataset/partition_keys.h"

#include <algorithm>
#include <cmath>

#include "array/operators.h"
#include "array/plain.h"
#include "base/ascii.h"
#include "codecs/base64.h"
#include "dataset/partition_path.h"
#include "dataset/schema_text.h"
#include "expr/keys.h"
#include "expr/literal_array.h"
#include "text/display.h"
#include "values/calendar.h"
#include "values/parse.h"
#include "values/print.h"

namespace tailrace {
namespace {

constexpr std::string_view kDuckDbNull = "NULL";

bool spells_boolean(const std::string& text) { return text == "true" || text == "false"; }

bool spells_integer(const std::string& text) {
  const std::optional<int64_t> number = parse_int64(text);
  return number && std::to_string(*number) == text;
}

/// "105" for "-0.010500e3".
std::string significant_digits(std::string_view number) {
  std::string digits(number.substr(0, number.find_first_of("eE")));
  std::erase_if(digits, [](char c) { return !ascii::is_digit(c); });
  digits.erase(digits.find_last_not_of('0') + 1);
  return digits.erase(0, digits.find_first_not_of('0'));
}

/// A finite double as a program prints one: "2.5", "10.0", "10", Java's "1.0E-5" or C's "1e-05". Not so a version such
/// as "1.10", a hash such as "12e4", or more digits than a double keeps.
bool spells_double(const std::string& text) {
  const std::optional<double> number = parse_double(text);
  if (!number || !std::isfinite(*number)) return false;
  const std::string_view mantissa = std::string_view(text).substr(0, text.find_first_of("eE"));
  const std::string_view exponent = std::string_view(text).substr(mantissa.size());
  const std::string_view digits = mantissa.substr(mantissa.starts_with('-') ? 1 : 0);
  const std::string_view whole = digits.substr(0, digits.find('.'));
  const std::string_view fraction = digits.substr(whole.size());  // With its point.

  if (whole.empty() || !ascii::is_digit(whole[0]) || (whole.size() > 1 && whole[0] == '0')) return false;
  if (fraction == "." || (fraction.ends_with('0') && fraction != ".0")) return false;
  if (!exponent.empty()) {
    const bool has_sign = exponent.find_first_of("+-") != std::string_view::npos;
    if (whole.size() != 1 || (fraction.empty() && !has_sign)) return false;
  }
  return significant_digits(mantissa) == significant_digits(printed(print_double, *number));
}

bool spells_special_double(const std::string& text) {
  constexpr std::string_view kSpellings[] = {"NaN", "nan", "Infinity", "-Infinity", "inf", "-inf"};
  return std::ranges::find(kSpellings, text) != std::end(kSpellings);
}

bool spells_date(const std::string& text) {
  const std::optional<int64_t> days = parse_date(text);
  return days && text.size() == sizeof("YYYY-MM-DD") - 1 && printed(print_date, *days) == text;
}

/// Null unless all are timestamps to the second or finer, with an offset or all without. We put a "T" before the time,
/// and Spark, DuckDB and pyarrow a space.
TypePtr infer_timestamp_key(std::span<const std::string> texts) {
  constexpr size_t kLastColon = sizeof("YYYY-MM-DD HH:MM") - 1;
  std::optional<bool> has_offset;
  TimeUnit unit = TimeUnit::kMicro;
  for (const std::string& text : texts) {
    const bool has_seconds = text.size() > kLastColon && text[kLastColon] == ':' && ascii::is_digit(text[0]);
    const std::optional<ParsedTimestamp> at = has_seconds ? parse_timestamp(text) : std::nullopt;
    if (!at || has_offset.value_or(at->has_offset) != at->has_offset) return nullptr;
    has_offset = at->has_offset;
    if (at->nanoseconds % 1000 != 0) unit = TimeUnit::kNano;
  }
  return temporal_type(Kind::kTimestamp, unit, true, has_offset == true ? "UTC" : "");
}

/// As print_duration() spells one, such as "-PT0.250S".
std::optional<Literal> duration_literal(std::string_view text) {
  const bool is_negative = text.starts_with('-');
  if (is_negative) text.remove_prefix(1);
  if (!text.starts_with("PT") || !text.ends_with('S')) return std::nullopt;
  const std::optional<DecimalText> seconds = DecimalText::parse(text.substr(2, text.size() - 3));
  if (!seconds || seconds->integer_digits() > 19 || seconds->scale() > 9) return std::nullopt;
  const Int128 nanoseconds = seconds->at_scale(9).floor.low() * (is_negative ? -1 : 1);
  const Int128 rest = (nanoseconds % kNanosPerSecond + kNanosPerSecond) % kNanosPerSecond;
  const Int128 whole = (nanoseconds - rest) / kNanosPerSecond;
  if (whole < INT64_MIN || whole > INT64_MAX) return std::nullopt;
  return Literal::Duration{static_cast<int64_t>(whole), static_cast<int64_t>(rest)};
}

/// Folders spell values as CSV does, and filters read all of those spellings but these two.
Literal key_literal(const std::string& text, const Field& key) {
  if (key.type->kind == Kind::kDuration) return duration_literal(text).value_or(text);
  const bool is_binary = has_string_keys(*key.type) && key.type->kind != Kind::kUtf8;
  if (is_binary && key.extension_name() != "arrow.uuid") return Literal::Binary{decode_base64(text).value_or(text)};
  return text;
}

std::optional<std::string> canonical_text(const std::string& text, const Field& key) {
  // A key of the null type says nothing of how others' folders are to be read, so its "NULL" may well be text.
  if (key.type->kind == Kind::kNull) return text;
  try {
    return display_values(*key_value(text, key), RowRange{0, 1},
                          {.type = with_nullable(key.type, true), .metadata = key.metadata})[0];
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kInvalidArgument) throw;
    return text;
  }
}

}  // namespace

std::pair<std::string, std::string> partition_keys_metadata(std::span<const Field> keys) {
  std::vector<Field> recorded(keys.begin(), keys.end());
  for (Field& key : recorded) {
    key.form.ordered = false;  // Folders cannot give back the order of a dictionary's entries.
    // Other metadata may list every partition's value, as that of Polars' enums does.
    std::erase_if(key.metadata, [](const auto& entry) {
      return entry.first != kExtensionNameKey && entry.first != kExtensionMetadataKey;
    });
  }
  return {std::string(kPartitionKeysKey), encode_schema(make_schema(std::move(recorded)))};
}

std::vector<Field> recorded_keys(const Field& file_schema) {
  for (const auto& entry : file_schema.metadata) {
    if (entry.first != kPartitionKeysKey) continue;
    return at_place([] { return kPartitionKeysKey; }, [&] { return decode_schema(entry.second).type->fields; });
  }
  return {};
}

TypePtr infer_key_type(std::span<const std::string> texts) {
  std::vector<std::string> values(texts.begin(), texts.end());
  std::erase(values, kDuckDbNull);
  if (values.empty()) return utf8_type(true);
  if (std::ranges::all_of(values, spells_boolean)) return bool_type(true);
  if (std::ranges::all_of(values, spells_integer)) return number_type(NumberType::kI64, true);
  if (std::ranges::all_of(values, spells_date)) return temporal_type(Kind::kDate, TimeUnit::kDay, true);
  if (TypePtr timestamp = infer_timestamp_key(values)) return timestamp;

  // Long integers alone are more likely names than doubles, and "nan" alone is a word.
  const auto has_fraction = [](const std::string& text) { return text.find_first_of(".eE") != std::string::npos; };
  const bool has_special = std::erase_if(values, spells_special_double) != 0;
  const bool is_double = !values.empty() && std::ranges::all_of(values, spells_double) &&
                         (has_special || std::ranges::any_of(values, has_fraction));
  return is_double ? number_type(NumberType::kF64, true) : utf8_type(true);
}

bool spells_null(std::string_view text, const Type& key) { return text == kDuckDbNull && !has_string_keys(key); }

ArrayPtr key_value(const std::string& text, const Field& key) {
  if (spells_null(text, *key.type)) return null_array(with_nullable(key.type, true), 1);
  return reinterpret(literal_array(key_literal(text, key), key), key.type);
}

std::string canonical_partition(std::string_view path, std::span<const Field> keys) {
  std::string folders;
  for (PartitionValue& value : partition_values(path)) {
    const auto key = std::ranges::find(keys, value.key, &Field::name);
    if (key != keys.end() && value.text) value.text = canonical_text(*value.text, *key);
    folders += partition_folder(value) + '/';
  }
  return folders;
}

}  // namespace tailrace
