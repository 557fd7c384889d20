#include "codecs/base64.h"

#include <algorithm>
#include <array>

namespace tailrace {
namespace {

constexpr std::string_view kAlphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// The two characters of any twelve bits, which halves the lookups.
constexpr auto kPairs = [] {
  std::array<std::array<char, 2>, 4096> pairs{};
  for (size_t bits = 0; bits < pairs.size(); ++bits) pairs[bits] = {kAlphabet[bits / 64], kAlphabet[bits % 64]};
  return pairs;
}();

char* encode_three(const std::byte* bytes, char* out) {
  const auto byte = [bytes](size_t index) { return std::to_integer<uint32_t>(bytes[index]); };
  const uint32_t bits = byte(0) << 16 | byte(1) << 8 | byte(2);
  store(out, kPairs[bits >> 12]);
  store(out + 2, kPairs[bits & 0xfff]);
  return out + 4;
}

}  // namespace

char* encode_base64(ByteSpan bytes, char* out) {
  for (; bytes.size() >= 3; bytes = bytes.subspan(3)) out = encode_three(bytes.data(), out);
  if (bytes.empty()) return out;
  std::array<std::byte, 3> last{};
  std::ranges::copy(bytes, last.begin());
  char* end = encode_three(last.data(), out);
  std::fill(out + bytes.size() + 1, end, '=');
  return end;
}

std::string encode_base64(ByteSpan bytes) {
  std::string text(base64_size(bytes.size()), '\0');
  encode_base64(bytes, text.data());
  return text;
}

std::optional<std::string> decode_base64(std::string_view text) {
  if (text.size() % 4 != 0) return std::nullopt;
  for (int padding = 0; padding < 2 && text.ends_with('='); ++padding) text.remove_suffix(1);
  std::string bytes;
  uint32_t bits = 0;
  unsigned bit_count = 0;
  for (const char character : text) {
    const size_t six_bits = kAlphabet.find(character);
    if (six_bits == std::string_view::npos) return std::nullopt;
    bits = bits << 6 | static_cast<uint32_t>(six_bits);
    bit_count += 6;
    if (bit_count < 8) continue;
    bit_count -= 8;
    bytes += static_cast<char>(bits >> bit_count);
  }
  return bytes;
}

}  // namespace tailrace
