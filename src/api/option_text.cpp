#include "api/option_text.h"

#include "base/error.h"
#include "values/parse.h"

namespace tailrace {
namespace {

[[noreturn]] void fail_to_take(std::string_view what, std::string_view expected, std::string_view found) {
  fail(ErrorCode::kInvalidArgument, "{} takes {}, not \"{}\"", what, expected, found);
}

/// Without the spaces around it, and without its quotes, of which two in a row stand for one.
std::string unquoted_item(std::string_view item) {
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

}  // namespace

uint64_t parse_count(std::string_view text, std::string_view what, uint64_t least, uint64_t most) {
  const std::optional<uint64_t> count = parse_uint64(text);
  if (count && *count >= least && *count <= most) return *count;
  const std::string upper = most == UINT64_MAX ? "up" : format("to {}", most);
  fail_to_take(what, format("a whole number from {} {}", least, upper), text);
}

std::vector<std::string> split_list(std::string_view text, std::string_view what) {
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
      items.push_back(unquoted_item(text.substr(start, i - start)));
      start = i + 1;
    }
  }
  if (quoted) fail_to_take(what, "a list whose quotes are closed", text);
  items.push_back(unquoted_item(text.substr(start)));
  return items;
}

std::string did_you_mean(std::string_view wrong, const std::vector<std::string>& names) {
  return suggest_nearest(wrong, names);
}

}  // namespace tailrace
