#include <algorithm>

#include "base/ascii.h"
#include "base/error.h"
#include "import/import.h"
#include "import/text_stream.h"
#include "values/parse.h"

namespace tailrace {
namespace {

/// Whether the text starts with `open`, and then with one of `followers`, or ends.
bool opens_with(std::string_view text, char open, std::string_view followers) {
  if (!text.starts_with(open)) return false;
  const std::string_view rest = ascii::trim(text.substr(1));
  return rest.empty() || followers.find(rest.front()) != followers.npos;
}

/// Whether the text starts like an array of numbers or booleans, which is JSON though it holds no rows.
bool opens_array_of_literals(std::string_view text) {
  const size_t end = text.find_first_of(",]");
  if (!text.starts_with('[') || end == text.npos) return false;
  const std::string_view first = ascii::trim(text.substr(1, end - 1));
  const bool is_literal = first == "true" || first == "false" || first == "null" || DecimalText::parse(first);
  const std::string_view rest = text.substr(end + 1, text.find_first_of("\r\n", end) - end - 1);
  return is_literal && (text[end] == ',' || ascii::trim(rest).empty());
}

}  // namespace

std::optional<TextFormat> detect_text(const FileBytes& bytes) {
  Vector<char> head;
  at_place([&] { return bytes.name(); }, [&] { TextStream(bytes, {}, 0).read_up_to(4 * kKiB, head); });
  return detect_decoded_text(text_of(head.bytes()));
}

std::optional<TextFormat> detect_decoded_text(std::string_view text) {
  // UTF-16 is no binary data: the reader of CSV asks for its `encoding`.
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) return TextFormat::kCsv;
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  text = ascii::trim(text);

  // A column of CSV may be named "[id]", so the second character has to be JSON's too.
  if (opens_with(text, '[', "{[]\"") || opens_array_of_literals(text)) return TextFormat::kJson;
  if (opens_with(text, '{', "\"}")) return TextFormat::kNdjson;
  const auto is_control = [](char c) { return static_cast<unsigned char>(c) < ' ' && !ascii::is_space(c); };
  const std::string_view first_line = text.substr(0, text.find_first_of("\r\n"));
  return std::ranges::any_of(first_line, is_control) ? std::nullopt : std::optional(TextFormat::kCsv);
}

}  // namespace tailrace
