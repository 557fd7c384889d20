#include "dataset/partition_path.h"

#include <algorithm>
#include <bit>
#include <charconv>

#include "base/ascii.h"
#include "base/format.h"
#include "kernels/utf8.h"

namespace tailrace {
namespace {

constexpr std::string_view kNull = "__HIVE_DEFAULT_PARTITION__";

/// Beyond ASCII: Unicode's controls, separators and format characters, among them those that reorder text, and the code
/// points that are private or are no characters.
constexpr std::pair<char32_t, char32_t> kUnprintable[] = {
    {0x80, 0xA0},       {0xAD, 0xAD},       {0x600, 0x605},     {0x61C, 0x61C},     {0x6DD, 0x6DD},
    {0x70F, 0x70F},     {0x890, 0x891},     {0x8E2, 0x8E2},     {0x1680, 0x1680},   {0x180E, 0x180E},
    {0x2000, 0x200F},   {0x2028, 0x202F},   {0x205F, 0x206F},   {0x3000, 0x3000},   {0xD800, 0xF8FF},
    {0xFDD0, 0xFDEF},   {0xFEFF, 0xFEFF},   {0xFFF0, 0xFFFB},   {0xFFFE, 0xFFFF},   {0x110BD, 0x110BD},
    {0x110CD, 0x110CD}, {0x13430, 0x1343F}, {0x1BCA0, 0x1BCA3}, {0x1D173, 0x1D17A}, {0xE0000, 0x10FFFF}};

/// Whether one character of UTF-8 may stand in a folder's name as it is.
bool is_plain_character(std::string_view character) {
  const char first = character.front();
  if (character.size() == 1) {
    return ascii::is_letter(first) || ascii::is_digit(first) || first == '-' || first == '_' || first == '.';
  }
  char32_t code = static_cast<uint8_t>(first) & (0x7FU >> character.size());
  for (const char byte : character.substr(1)) code = code << 6 | (static_cast<uint8_t>(byte) & 0x3FU);
  return std::ranges::none_of(kUnprintable,
                              [&](const auto& range) { return code >= range.first && code <= range.second; });
}

/// With `is_special`, the first character is escaped in any case.
std::string escaped(std::string_view text, bool is_special) {
  std::string result;
  while (!text.empty()) {
    // The first byte of a longer character starts with a set bit for each of its bytes.
    const int length = std::max(1, std::countl_one(static_cast<uint8_t>(text.front())));
    const std::string_view character = text.substr(0, length);
    text.remove_prefix(character.size());
    if (is_plain_character(character) && !(is_special && result.empty())) {
      result += character;
    } else {
      for (const char byte : character) result += format("%{:02X}", static_cast<uint8_t>(byte));
    }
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

}  // namespace tailrace
