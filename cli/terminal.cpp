#include "cli/terminal.h"

#include <fmt/format.h>

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <clocale>
#include <cmath>
#include <cstdio>
#include <cwchar>

#include "api/environment.h"

namespace tailrace::cli {
namespace {

/// Makes this thread read text as UTF-8, whatever the user's locale, for as long as it lives.
class Utf8Locale {
 public:
  Utf8Locale() : outer_(uselocale(utf8())) {}
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() { uselocale(outer_); }

 private:
  static locale_t utf8() {
    static const locale_t kLocale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    return kLocale;
  }

  locale_t outer_;
};

struct Character {
  std::string_view bytes;
  /// WEOF for a byte that is not UTF-8.
  wint_t code;

  size_t width() const {
    const int columns = wcwidth(static_cast<wchar_t>(code));
    return columns < 0 ? 1 : columns;
  }
};

/// Takes the first character off text that is not empty. Needs a Utf8Locale.
Character take_character(std::string_view& text) {
  std::mbstate_t state = {};
  wchar_t code = 0;
  const size_t size = std::mbrtowc(&code, text.data(), text.size(), &state);
  const bool valid = size <= text.size();
  const Character first = {text.substr(0, valid && size > 0 ? size : 1), valid ? static_cast<wint_t>(code) : WEOF};
  text.remove_prefix(first.bytes.size());
  return first;
}

bool breaks_or_reorders_line(wint_t code) {
  return code == 0x061C || code == 0x200E || code == 0x200F || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069);
}

std::string escaped(const Character& character) {
  const wint_t code = character.code;
  if (code == '\n') return "\\n";
  if (code == '\r') return "\\r";
  if (code == '\t') return "\\t";
  if (code == WEOF || code < ' ' || code == 0x7F)
    return fmt::format("\\x{:02x}", static_cast<uint8_t>(character.bytes[0]));
  if ((code >= 0x80 && code < 0xA0) || breaks_or_reorders_line(code)) return fmt::format("\\u{:04x}", code);
  return std::string(character.bytes);
}

}  // namespace

size_t terminal_width(int descriptor) {
  winsize size = {};
  return ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 100;
}

void print(std::string_view text) { standard_output()->write(std::as_bytes(std::span(text))); }

void print_notice(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

std::string printable(std::string_view text) {
  const Utf8Locale locale;
  std::string safe;
  while (!text.empty()) safe += escaped(take_character(text));
  return safe;
}

size_t display_width(std::string_view text) {
  const Utf8Locale locale;
  size_t width = 0;
  while (!text.empty()) width += take_character(text).width();
  return width;
}

std::string clipped(std::string_view text, size_t width) {
  if (display_width(text) <= width) return std::string(text);
  if (width == 0) return {};
  const Utf8Locale locale;
  std::string start;
  for (size_t used = 0;;) {
    const Character character = take_character(text);
    used += character.width();
    if (used >= width) return start + "…";
    start += character.bytes;
  }
}

std::string fitted(std::string_view text, size_t width, Align align) {
  return padded(clipped(text, width), width, align);
}

size_t common_width(const std::vector<std::string>& texts) {
  constexpr size_t kWidestThatCounts = 40;
  size_t widest = 0;
  for (const std::string& text : texts) {
    if (const size_t width = display_width(text); width <= kWidestThatCounts) widest = std::max(widest, width);
  }
  return widest;
}

std::string padded(std::string_view text, size_t width, Align align) {
  const std::string padding(width - std::min(width, display_width(text)), ' ');
  return align == Align::kLeft ? std::string(text) + padding : padding + std::string(text);
}

std::string bar(double share, size_t width) {
  constexpr const char* kEighths[] = {" ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
  auto eighths = static_cast<size_t>(std::ceil(std::clamp(share, 0.0, 1.0) * 8 * static_cast<double>(width)));
  std::string text;
  for (size_t column = 0; column < width; ++column) {
    const size_t filled = std::min<size_t>(eighths, 8);
    text += kEighths[filled];
    eighths -= filled;
  }
  return text;
}

std::string with_commas(uint64_t count) {
  return count < 1000 ? std::to_string(count) : fmt::format("{},{:03}", with_commas(count / 1000), count % 1000);
}

std::string counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

std::string readable_bytes(uint64_t bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  constexpr std::string_view kPrefixes = "KMGTPE";
  const auto power = static_cast<int>(std::bit_width(bytes) - 1) / 10;
  return fmt::format("{:.1f} {}iB", std::ldexp(static_cast<double>(bytes), -10 * power), kPrefixes[power - 1]);
}

std::string readable_seconds(double seconds) {
  if (seconds < 1) return fmt::format("{:.0f} ms", std::ceil(seconds * 1000));
  if (seconds < 60) return fmt::format("{:.1f} s", seconds);
  const auto whole = static_cast<uint64_t>(seconds);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
}

}  // namespace tailrace::cli
