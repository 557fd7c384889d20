#include "values/short_bounds.h"

#include <cstdint>

#include "base/ascii.h"

namespace tailrace {
namespace {

constexpr uint32_t kLastCodePoint = 0x10FFFF;
constexpr uint32_t kFirstSurrogate = 0xD800;
constexpr uint32_t kAfterSurrogates = 0xE000;

/// Where the character that holds `text[position]` starts.
size_t character_start(std::string_view text, size_t position) {
  while (position > 0 && ascii::is_continuation(text[position])) --position;
  return position;
}

uint32_t code_point_of(std::string_view character) {
  if (character.size() == 1) return static_cast<uint8_t>(character[0]);
  uint32_t code_point = character[0] & (0x7F >> character.size());
  for (const char byte : character.substr(1)) code_point = code_point << 6 | (byte & 0x3F);
  return code_point;
}

std::string character_of(uint32_t code_point) {
  if (code_point < 0x80) return {static_cast<char>(code_point)};
  std::string character(code_point < 0x800 ? 2 : code_point < 0x10000 ? 3 : 4, 0);
  for (size_t i = character.size() - 1; i > 0; --i, code_point >>= 6) {
    character[i] = static_cast<char>(0x80 | (code_point & 0x3F));
  }
  character[0] = static_cast<char>(0xF00 >> character.size() | code_point);
  return character;
}

/// Replaces the last character by the next. One that has no next, or whose next would not fit, is dropped first.
std::optional<std::string> raise_text(std::string text) {
  while (!text.empty()) {
    const size_t last = character_start(text, text.size() - 1);
    const uint32_t next = code_point_of(std::string_view(text).substr(last)) + 1;
    text.resize(last);
    if (next > kLastCodePoint) continue;
    const std::string character = character_of(next == kFirstSurrogate ? kAfterSurrogates : next);
    if (text.size() + character.size() <= kBoundBytes) return text + character;
  }
  return std::nullopt;
}

std::optional<std::string> raise_bytes(std::string bytes) {
  bytes.erase(bytes.find_last_not_of('\xFF') + 1);
  if (bytes.empty()) return std::nullopt;
  bytes.back() = static_cast<char>(static_cast<uint8_t>(bytes.back()) + 1);
  return bytes;
}

}  // namespace

std::string short_lower_bound(std::string_view value, bool is_text) {
  const bool may_split_character = is_text && value.size() > kBoundBytes;
  return std::string(value.substr(0, may_split_character ? character_start(value, kBoundBytes) : kBoundBytes));
}

std::optional<std::string> short_upper_bound(std::string_view value, bool is_text) {
  std::string start = short_lower_bound(value, is_text);
  if (start.size() == value.size()) return start;
  return is_text ? raise_text(std::move(start)) : raise_bytes(std::move(start));
}

}  // namespace tailrace
