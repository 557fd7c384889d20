#include "dataset/partition_path.h"

#include <algorithm>
#include <charconv>

#include "base/ascii.h"
#include "base/format.h"
#include "kernels/utf8.h"
#include "values/parse.h"
#include "values/print.h"

namespace tailrace {
namespace {

constexpr std::string_view kNull = "__HIVE_DEFAULT_PARTITION__";

/// With `is_special`, the first byte is escaped in any case.
std::string escaped(std::string_view text, bool is_special) {
  std::string result;
  for (const char byte : text) {
    const auto code = static_cast<uint8_t>(byte);
    const bool is_plain =
        code >= 0x80 || ascii::is_letter(byte) || ascii::is_digit(byte) || byte == '-' || byte == '_' || byte == '.';
    result += is_plain && !(is_special && result.empty()) ? std::string(1, byte) : format("%{:02X}", code);
  }
  return result;
}

/// A percent sign that starts no escape stands for itself, as in a folder that someone named by hand.
std::string unescaped(std::string_view text) {
  std::string result;
  for (size_t i = 0; i < text.size(); ++i) {
    uint8_t code = 0;
    const char* digits = text.data() + i + 1;
    const bool is_escape =
        text[i] == '%' && i + 2 < text.size() && std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2;
    result += is_escape ? static_cast<char>(code) : text[i];
    if (is_escape) i += 2;
  }
  return kernels::is_utf8(result) ? result : std::string(text);
}

/// Null unless all are timestamps as we spell them, with a zone or all without, and to the microsecond at most.
TypePtr timestamp_type(std::span<const std::string> texts) {
  const bool is_utc = texts.front().ends_with('Z');
  const auto is_timestamp = [&](const std::string& text) {
    const std::optional<ParsedTimestamp> at = ascii::is_digit(text[0]) ? parse_timestamp(text) : std::nullopt;
    if (!at) return false;
    const int64_t ticks = at->seconds * ticks_per_second(TimeUnit::kMicro) + at->nanoseconds / 1000;
    return printed(print_timestamp, ticks, TimeUnit::kMicro) + (is_utc ? "Z" : "") == text;
  };
  if (!std::ranges::all_of(texts, is_timestamp)) return nullptr;
  return temporal_type(Kind::kTimestamp, TimeUnit::kMicro, true, is_utc ? "UTC" : "");
}

}  // namespace

std::string partition_folder(const PartitionValue& value) {
  // A leading dot would hide the folder, and text that spells the mark for null would be read as null.
  return escaped(value.key, value.key.starts_with('.')) + "=" +
         (value.text ? escaped(*value.text, value.text == kNull) : std::string(kNull));
}

std::vector<PartitionValue> partition_values(std::string_view path) {
  std::vector<PartitionValue> values;
  for (size_t slash = path.find('/'); slash != std::string_view::npos; slash = path.find('/')) {
    const std::string_view folder = path.substr(0, slash);
    path.remove_prefix(slash + 1);
    const size_t equals = folder.find('=');
    if (equals == 0 || equals == std::string_view::npos) continue;
    PartitionValue value{unescaped(folder.substr(0, equals))};
    if (const std::string_view text = folder.substr(equals + 1); text != kNull) value.text = unescaped(text);
    std::erase_if(values, [&](const PartitionValue& outer) { return outer.key == value.key; });
    values.push_back(std::move(value));
  }
  return values;
}

TypePtr partition_type(std::span<const std::string> texts) {
  const auto is_boolean = [](const std::string& text) { return text == "true" || text == "false"; };
  const auto is_integer_text = [](const std::string& text) {
    const std::optional<int64_t> number = parse_int64(text);
    return number && std::to_string(*number) == text;
  };
  const auto is_date = [](const std::string& text) {
    const std::optional<int64_t> days = parse_date(text);
    return days && text.size() == sizeof("YYYY-MM-DD") - 1 && printed(print_date, *days) == text;
  };
  if (texts.empty()) return utf8_type(true);
  if (std::ranges::all_of(texts, is_boolean)) return bool_type(true);
  if (std::ranges::all_of(texts, is_integer_text)) return number_type(NumberType::kI64, true);
  if (std::ranges::all_of(texts, is_date)) return temporal_type(Kind::kDate, TimeUnit::kDay, true);
  const TypePtr timestamp = timestamp_type(texts);
  return timestamp ? timestamp : utf8_type(true);
}

}  // namespace tailrace
