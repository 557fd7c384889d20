#include "api/scan_options.h"

#include <algorithm>

#include "api/option_text.h"
#include "base/error.h"

namespace tailrace {
namespace {

constexpr ScanOption kScanOptions[] = {
    {"columns", &ScanOptions::columns, "The columns wanted; a dot reaches into a struct"},
    {"exclude", &ScanOptions::exclude, "Columns to leave out"},
    {"where", &ScanOptions::where, "Keeps the rows that meet a condition"},
    {"rows", &ScanOptions::rows, "Only these rows, counted from 0 and in ascending order"},
    {"row_range", &ScanOptions::row_range, "Only the rows from BEGIN up to, but not including, END"},
    {"offset", &ScanOptions::offset, "Passes over this many rows, after the filter"},
    {"limit", &ScanOptions::limit, "At most this many rows"},
    {"fill_null", &ScanOptions::fill_null, "Replaces a column's nulls, after the filter"},
    {"row_index_column", &ScanOptions::row_index_column, "Adds a last column of this name, with each row's number"},
    {"rename", &ScanOptions::rename, "Gives a column another name, after all else"},

    {"strings", &ScanOptions::strings, "How text is laid out: offsets, large or views", ScanAudience::kArrowConsumers},
    {"dictionaries", &ScanOptions::dictionaries, "Columns to give as dictionaries", ScanAudience::kArrowConsumers},
    {"batch_rows", &ScanOptions::batch_rows, "The rows in each batch", ScanAudience::kArrowConsumers, 1},

    {"prune", &ScanOptions::prune, "Skips the rows that statistics rule out", ScanAudience::kEngines},
    {"deleted_rows", &ScanOptions::deleted_rows, "None of these rows", ScanAudience::kEngines},
};

using ColumnValues = std::vector<std::pair<std::string, Literal>>;
using NewNames = std::vector<std::pair<std::string, std::string>>;

constexpr ScanValue value_taken(const std::string*) { return ScanValue::kName; }
constexpr ScanValue value_taken(const std::vector<std::string>*) { return ScanValue::kNames; }
constexpr ScanValue value_taken(const Expr*) { return ScanValue::kCondition; }
constexpr ScanValue value_taken(const uint64_t*) { return ScanValue::kCount; }
constexpr ScanValue value_taken(const std::vector<uint64_t>*) { return ScanValue::kRows; }
constexpr ScanValue value_taken(const std::pair<uint64_t, uint64_t>*) { return ScanValue::kRowRange; }
constexpr ScanValue value_taken(const ColumnValues*) { return ScanValue::kColumnValues; }
constexpr ScanValue value_taken(const NewNames*) { return ScanValue::kNewNames; }
constexpr ScanValue value_taken(const StringLayout*) { return ScanValue::kStringLayout; }
template <class T>
constexpr ScanValue value_taken(const std::optional<T>*) {
  return value_taken(static_cast<const T*>(nullptr));
}

/// One pair of Options, which it adds to a member of any type.
struct SpeltValue {
  const ScanOption& option;
  std::string label;
  std::optional<std::string> column;
  const std::string& text;
  const std::vector<Literal>& params;

  void add_to(std::string& name) const { name = text; }
  void add_to(std::vector<std::string>& names) const { names.push_back(text); }
  void add_to(uint64_t& count) const { count = parse_count(text, label, option.least); }
  void add_to(std::vector<uint64_t>& rows) const { rows.push_back(parse_count(text, label)); }
  void add_to(StringLayout& layout) const { layout = parse_string_layout(text, label); }

  void add_to(std::optional<Expr>& condition) const {
    if (condition) fail(ErrorCode::kInvalidArgument, "{} is given twice; join the conditions with AND or OR", label);
    condition = Expr::parse(text, params);
  }

  void add_to(std::pair<uint64_t, uint64_t>& range) const {
    const size_t colon = text.find(':');
    if (colon == std::string::npos) fail(ErrorCode::kInvalidArgument, "{} takes BEGIN:END, not \"{}\"", label, text);
    const std::string begin = text.substr(0, colon);
    const std::string end = text.substr(colon + 1);
    range = {begin.empty() ? 0 : parse_count(begin, label), end.empty() ? UINT64_MAX : parse_count(end, label)};
  }

  template <class Value>
  void add_to(std::vector<std::pair<std::string, Value>>& values) const {
    if (!column) fail(ErrorCode::kInvalidArgument, "{} needs a column for the value \"{}\"", label, text);
    values.emplace_back(*column, text);
  }

  template <class T>
  void add_to(std::optional<T>& value) const {
    add_to(value ? *value : value.emplace());
  }
};

}  // namespace

ScanValue ScanOption::takes() const {
  return std::visit([]<class T>(T ScanOptions::*) { return value_taken(static_cast<const T*>(nullptr)); }, member);
}

std::span<const ScanOption> all_scan_options() { return kScanOptions; }

const ScanOption& scan_option_named(std::string_view name) {
  const auto found = std::ranges::find(kScanOptions, name, &ScanOption::name);
  if (found != std::end(kScanOptions)) return *found;
  std::vector<std::string> names;
  for (const ScanOption& option : kScanOptions) names.emplace_back(option.name);
  fail(ErrorCode::kInvalidArgument, "unknown scan option \"{}\"{}", name, suggest_nearest(name, names));
}

void read_scan_options(const Options& spelt, const std::vector<Literal>& params, ScanOptions& options,
                       std::string (*label)(std::string_view name)) {
  for (const auto& [key, text] : spelt) {
    const size_t dot = key.find('.');
    const ScanOption& option = scan_option_named(std::string_view(key).substr(0, dot));
    SpeltValue value{option, label ? label(option.name) : std::string(option.name), std::nullopt, text, params};
    if (dot != std::string::npos) {
      if (option.takes() != ScanValue::kColumnValues && option.takes() != ScanValue::kNewNames) {
        fail(ErrorCode::kInvalidArgument, "{} cannot be given for one column, as in \"{}\"", value.label, key);
      }
      value.column = key.substr(dot + 1);
    }
    std::visit([&](auto member) { value.add_to(options.*member); }, option.member);
  }
}

StringLayout parse_string_layout(std::string_view text, std::string_view what) {
  if (text == "offsets") return StringLayout::kOffsets;
  if (text == "large") return StringLayout::kLarge;
  if (text == "views") return StringLayout::kViews;
  fail(ErrorCode::kInvalidArgument, "{} must be offsets, large or views, not \"{}\"", what, text);
}

}  // namespace tailrace
