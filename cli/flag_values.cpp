#include "cli/flag_values.h"

#include <fmt/format.h>

#include <cerrno>
#include <fstream>
#include <iterator>
#include <system_error>

#include "api/option_text.h"
#include "cli/usage.h"

namespace tailrace::cli {
namespace {

std::string read_json(const std::string& text_or_path) {
  if (text_or_path.starts_with('{') || text_or_path.starts_with('[')) return text_or_path;
  std::ifstream file(text_or_path, std::ios::binary);
  if (!file) {
    throw Error(ErrorCode::kIo,
                fmt::format("cannot open {}: {}", text_or_path, std::generic_category().message(errno)));
  }
  const std::string text(std::istreambuf_iterator<char>(file), {});
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  return text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

/// Turns "COLUMN=VALUE" into the pair for one column of the option `name`.
void add_for_column(std::string_view name, std::string_view text, std::string_view flag, Options& options) {
  const size_t equals = text.find('=');
  if (equals == std::string_view::npos) {
    fail_usage("{} takes COLUMN=VALUE, not \"{}\"", flag, text);
  }
  options.emplace_back(fmt::format("{}.{}", name, text.substr(0, equals)), text.substr(equals + 1));
}

}  // namespace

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
        add_for_column(name, item, flag, options);
      }
    }
  } else {
    options.emplace_back(name, text);
  }
}

void add_option(const ScanOption& option, const std::string& text, std::string_view flag, Options& options) {
  const ScanValue takes = option.takes();
  if (takes == ScanValue::kNames || takes == ScanValue::kRows) {
    for (std::string& item : split_list(text, flag)) options.emplace_back(option.name, std::move(item));
  } else if (takes == ScanValue::kNewNames) {
    for (const std::string& item : split_list(text, flag)) add_for_column(option.name, item, flag, options);
  } else if (takes == ScanValue::kColumnValues) {
    add_for_column(option.name, text, flag, options);  // It is no list, so that a value may hold commas.
  } else {
    options.emplace_back(option.name, text);
  }
}

}  // namespace tailrace::cli
