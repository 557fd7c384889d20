#include "cli/flag_values.h"

#include "base/error.h"
#include "base/file_bytes.h"
#include "import/text_stream.h"
#include "values/parse.h"

namespace tailrace::cli {
namespace {

[[noreturn]] void fail_value(std::string_view flag, std::string_view expected, std::string_view found) {
  fail(ErrorCode::kInvalidArgument, "{} takes {}, not \"{}\"", flag, expected, found);
}

/// Without the spaces around it, and without its quotes, of which two in a row stand for one.
std::string unquote(std::string_view item) {
  while (item.starts_with(' ')) item.remove_prefix(1);
  while (item.ends_with(' ')) item.remove_suffix(1);
  if (!item.starts_with('"')) return std::string(item);
  std::string plain;
  for (size_t i = 1; i < item.size(); ++i) {
    if (item[i] == '"') ++i;
    if (i < item.size()) plain += item[i];
  }
  return plain;
}

std::string read_json(const std::string& text_or_path) {
  if (text_or_path.starts_with('{') || text_or_path.starts_with('[')) return text_or_path;
  const FileBytes file = FileBytes::open(text_or_path);
  const Buffer bytes = file.read(0, file.size());
  const std::string_view text = text_of(bytes.span());
  return std::string(text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0));
}

}  // namespace

std::vector<std::string> split_list(std::string_view text, std::string_view flag) {
  std::vector<std::string> items;
  size_t start = 0;
  size_t depth = 0;
  bool quoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') quoted = !quoted;
    if (quoted) continue;
    if (c == '(' || c == '[') ++depth;
    if ((c == ')' || c == ']') && depth > 0) --depth;
    if (c == ',' && depth == 0) {
      items.push_back(unquote(text.substr(start, i - start)));
      start = i + 1;
    }
  }
  if (quoted) fail_value(flag, "a list whose quotes are closed", text);
  items.push_back(unquote(text.substr(start)));
  return items;
}

std::pair<std::string, std::string> split_assignment(std::string_view text, std::string_view flag) {
  const size_t equals = text.find('=');
  if (equals == std::string_view::npos) fail_value(flag, "COLUMN=VALUE", text);
  return {std::string(text.substr(0, equals)), std::string(text.substr(equals + 1))};
}

uint64_t parse_count(std::string_view text, std::string_view flag, uint64_t least, uint64_t most) {
  const std::optional<uint64_t> count = parse_uint64(text);
  if (count && *count >= least && *count <= most) return *count;
  const std::string upper = most == UINT64_MAX ? "up" : format("to {}", most);
  fail_value(flag, format("a whole number from {} {}", least, upper), text);
}

std::pair<uint64_t, uint64_t> parse_row_range(std::string_view text, std::string_view flag) {
  const size_t colon = text.find(':');
  if (colon == std::string_view::npos) fail_value(flag, "BEGIN:END", text);
  const std::string_view begin = text.substr(0, colon);
  const std::string_view end = text.substr(colon + 1);
  return {begin.empty() ? 0 : parse_count(begin, flag), end.empty() ? UINT64_MAX : parse_count(end, flag)};
}

StringLayout parse_string_layout(std::string_view text, std::string_view flag) {
  if (text == "offsets") return StringLayout::kOffsets;
  if (text == "large") return StringLayout::kLarge;
  if (text == "views") return StringLayout::kViews;
  fail_value(flag, "offsets, large or views", text);
}

void add_option(const Option& option, const std::string& text, std::string_view flag, Options& options) {
  const std::string name(option.name);
  if (option.kind == OptionKind::kJson) {
    options.emplace_back(name, read_json(text));
  } else if (option.kind == OptionKind::kList) {
    for (std::string& item : split_list(text, flag)) options.emplace_back(name, std::move(item));
  } else if (option.kind == OptionKind::kPerColumn) {
    for (const std::string& item : split_list(text, flag)) {
      if (item.find('=') == std::string::npos) {
        options.emplace_back(name, item);
      } else {
        auto [column, value] = split_assignment(item, flag);
        options.emplace_back(format("{}.{}", name, column), std::move(value));
      }
    }
  } else {
    options.emplace_back(name, text);
  }
}

}  // namespace tailrace::cli
