#include "api/options.h"

#include <algorithm>

#include "base/ascii.h"
#include "base/error.h"
#include "values/parse.h"

namespace tailrace {
namespace {

using enum OptionKind;

constexpr uint32_t bit(FormatId format) { return 1U << static_cast<unsigned>(format); }

constexpr uint32_t kVortex = bit(FormatId::kVortex);
constexpr uint32_t kParquet = bit(FormatId::kParquet);
constexpr uint32_t kCsv = bit(FormatId::kCsv);
constexpr uint32_t kPlainJson = bit(FormatId::kJson) | bit(FormatId::kNdjson);
constexpr uint32_t kCube = bit(FormatId::kCubeDefault) | bit(FormatId::kCubeCompact) | bit(FormatId::kCubeColumnar);
constexpr uint32_t kAnyFile = ~kCube;
constexpr uint32_t kCompressible = ~kVortex;
constexpr Direction kIn = Direction::kInput;
constexpr Direction kOut = Direction::kOutput;

constexpr Option kOptions[] = {
    {"format", kIn, kText, kAnyFile, "The input's format, instead of telling it from the content"},
    {"types", kIn, kPerColumn, kAnyFile, "A column's type, spelt as pyarrow prints it, such as string or date32"},
    {"schema", kIn, kSchema, kAnyFile, "Gives the input just the columns and types of this table"},
    {"filename_column", kIn, kText, kAnyFile, "Adds a column of this name that holds each row's file"},
    {"memory_map", kIn, kSwitch, kAnyFile, "Maps files instead of reading them; they must not shrink meanwhile"},
    {"cache_bytes", kIn, kBytes, kAnyFile, "What an open table may keep between lookups: 128MiB by default, or 0"},
    {"verify_checksums", kIn, kSwitch, kVortex | kParquet,
     "Whether to test checksums, as is the default; off salvages a damaged file"},
    {"delimiter", kIn, kText, kCsv, "The character between cells, or \"tab\""},
    {"quote", kIn, kText, kCsv, "The character around cells that hold delimiters, or empty if there is none"},
    {"escape", kIn, kText, kCsv, "The character, such as a backslash, that makes text of a quote or delimiter"},
    {"comment", kIn, kText, kCsv, "Lines that start with this are passed over"},
    {"header", kIn, kSwitch, kCsv, "Whether the first row names the columns"},
    {"skip_rows", kIn, kInteger, kCsv, "How many lines come before the header"},
    {"null_values", kIn, kList, kCsv, "Cells that mean null, in place of the usual ones"},
    {"decimal", kIn, kText, kCsv, "The decimal mark: a point or a comma"},
    {"date_format", kIn, kText, kCsv | kPlainJson, "How dates are spelt, such as %d/%m/%Y, or %s for Unix time"},
    {"bad_rows", kIn, kText, kCsv | kPlainJson, "What becomes of a row that cannot be read", "error, skip"},
    {"encoding", kIn, kText, kCsv | kPlainJson, "The text's encoding, such as latin1, if it is not UTF-8"},

    {"partition_by", kOut, kList, kAnyFile,
     "Writes key=value folders, by these columns or by year(c), month(c), day(c) or hour(c) of a time"},
    {"mode", kOut, kText, kAnyFile | kCube, "What becomes of the rows that a folder already has",
     "append, overwrite, overwrite_partitions"},
    {"file_rows", kOut, kInteger, kAnyFile, "Writes a folder, and starts another file past this many rows"},
    {"file_bytes", kOut, kBytes, kAnyFile, "Writes a folder, and starts another file past about this size"},
    {"bloom_filters", kOut, kList, kVortex | kParquet, "Columns that get Bloom filters, which speed up = and IN"},
    {"compact", kOut, kSwitch, kVortex, "Makes a smaller file that is slower to read"},
    {"edition", kOut, kText, kVortex, "Uses only what readers of this edition know"},
    {"compression", kOut, kText, kCompressible,
     "Parquet: zstd (the default) or snappy. Text: gzip or zstd, as .gz or .zst implies. Arrow: lz4 or zstd. Or none"},
    {"compression_level", kOut, kInteger, kCompressible, "The level of zstd or gzip"},
    {"dictionary", kOut, kSwitch, kParquet, "Whether columns try a dictionary, as they do by default"},
    {"column_encoding", kOut, kPerColumn, kParquet,
     "An encoding such as delta_byte_array, for one column or for all that it suits"},
    {"page_bytes", kOut, kBytes, kParquet, "The size of a page before compression"},
    {"row_group_rows", kOut, kInteger, kParquet, "The most rows in a row group"},
    {"timestamp_unit", kOut, kText, kParquet, "The unit that timestamps are stored in: ms, us or ns"},
    {"output_delimiter", kOut, kText, kCsv, "The character between cells: a comma, or \"tab\" as .tsv implies"},
    {"output_header", kOut, kSwitch, kCsv, "Whether a first row names the columns, as it does by default"},
    {"spreadsheet", kOut, kSwitch, kCsv,
     "Guards formulas with a ' and adds a byte order mark; false writes them exactly. Unset, they are an error"},
    {"big_numbers", kOut, kText, kPlainJson, "How 64-bit integers and decimals are written; JavaScript rounds a number",
     "number, string"},
    {"request", kOut, kJson, kCube, "The request that names the members; by default each column is one"},
    {"envelope", kOut, kJson, kCube, "The response's other fields, to write all of it and not only its data"},
};

const Option* find_option(std::string_view name, Direction direction) {
  for (const Option& option : kOptions) {
    if (option.name == name && option.direction == direction) return &option;
  }
  return nullptr;
}

/// The end of a message about an input's option such as `delimiter`, whose counterpart has another name. Or nothing.
std::string point_to_output_option(std::string_view name) {
  const Option* counterpart = find_option(format("output_{}", name), kOut);
  return counterpart != nullptr ? format("; an output takes {}", counterpart->name) : std::string();
}

/// A key without the column that may follow its dot.
std::string_view name_in(std::string_view key) { return key.substr(0, key.find('.')); }

[[noreturn]] void fail_value(std::string_view name, std::string_view expected, std::string_view found) {
  fail(ErrorCode::kInvalidArgument, "{} must be {}, not \"{}\"", name, expected, found);
}

/// How many bytes a unit such as "MiB" stands for, in any letter case.
std::optional<uint64_t> bytes_in_unit(std::string_view text) {
  std::string unit;
  for (const char c : text) {
    if (c != ' ') unit += ascii::to_lower(c);
  }
  if (unit.empty() || unit == "b") return 1;
  const size_t power = std::string_view("kmgt").find(unit[0]);
  unit.erase(0, 1);
  if (power == std::string_view::npos || !(unit.empty() || unit == "i" || unit == "ib" || unit == "b")) return {};
  uint64_t bytes = 1;
  for (size_t i = 0; i <= power; ++i) bytes *= unit == "b" ? 1000 : 1024;
  return bytes;
}

}  // namespace

std::span<const Option> all_options() { return kOptions; }

const Option& option_named(std::string_view name, Direction direction) {
  if (const Option* option = find_option(name, direction)) return *option;
  const char* side = direction == kIn ? "input" : "output";
  if (find_option(name, direction == kIn ? kOut : kIn) != nullptr) {
    fail(ErrorCode::kInvalidArgument, "\"{}\" is not an option of an {}, but of an {}{}", name, side,
         direction == kIn ? "output" : "input", point_to_output_option(name));
  }
  std::vector<std::string> names;
  for (const Option& option : kOptions) {
    if (option.direction == direction) names.emplace_back(option.name);
  }
  fail(ErrorCode::kInvalidArgument, "unknown {} option \"{}\"{}", side, name, suggest_nearest(name, names));
}

void fail_does_not_apply(const Option& option, const Format& format) {
  fail(ErrorCode::kInvalidArgument, "the option {} does not apply to the format {}{}", option.name, format.name,
       point_to_output_option(option.name));
}

uint64_t parse_bytes(std::string_view text, std::string_view what) {
  const size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
  const std::optional<double> count = parse_double(text.substr(0, digits));
  const std::optional<uint64_t> unit = bytes_in_unit(text.substr(digits));
  if (!count || !unit || *count * static_cast<double>(*unit) >= 0x1p64) {
    fail_value(what, "a size such as 4096 or 256MiB", text);
  }
  return static_cast<uint64_t>(*count * static_cast<double>(*unit));
}

OptionValues::OptionValues(Options options, Direction direction) : options_(std::move(options)), direction_(direction) {
  for (const auto& [key, value] : options_) {
    const Option& option = option_named(name_in(key), direction);
    if (option.kind != kPerColumn && key != option.name) {
      fail(ErrorCode::kInvalidArgument, "{} cannot be given for one column, as in \"{}\"", option.name, key);
    }
  }
}

void OptionValues::check_for(const Format& format) const {
  for (const auto& [key, value] : options_) {
    const Option& option = option_named(name_in(key), direction_);
    if (!option.applies_to(format.id)) fail_does_not_apply(option, format);
  }
}

std::optional<std::string> OptionValues::text(std::string_view name) const {
  for (auto option = options_.rbegin(); option != options_.rend(); ++option) {
    if (option->first == name) return option->second;
  }
  return std::nullopt;
}

std::optional<bool> OptionValues::boolean(std::string_view name) const {
  const std::optional<std::string> value = text(name);
  if (!value) return std::nullopt;
  if (*value != "true" && *value != "false") fail_value(name, "true or false", *value);
  return *value == "true";
}

std::optional<int64_t> OptionValues::integer(std::string_view name, int64_t min, int64_t max) const {
  const std::optional<std::string> value = text(name);
  if (!value) return std::nullopt;
  const std::optional<int64_t> number = parse_int64(*value);
  if (number && *number >= min && *number <= max) return number;
  if (max == INT64_MAX) fail_value(name, format("a whole number, at least {}", min), *value);
  fail_value(name, format("a whole number from {} to {}", min, max), *value);
}

std::optional<uint64_t> OptionValues::bytes(std::string_view name) const {
  const std::optional<std::string> value = text(name);
  if (!value) return std::nullopt;
  return parse_bytes(*value, name);
}

std::optional<size_t> OptionValues::choice(std::string_view name) const {
  const std::optional<std::string> value = text(name);
  if (!value) return std::nullopt;
  const std::string_view choices = option_named(name, direction_).choices;
  for (size_t begin = 0, position = 0; begin < choices.size(); ++position) {
    const size_t end = std::min(choices.find(", ", begin), choices.size());
    if (choices.substr(begin, end - begin) == *value) return position;
    begin = end + 2;
  }
  fail_value(name, format("one of {}", choices), *value);
}

std::vector<std::string> OptionValues::list(std::string_view name) const {
  std::vector<std::string> items;
  for (const auto& [key, value] : options_) {
    if (key == name) items.push_back(value);
  }
  return items;
}

Options OptionValues::per_column(std::string_view name) const {
  Options columns;
  for (const auto& [key, value] : options_) {
    if (name_in(key) == name && key != name) columns.emplace_back(key.substr(name.size() + 1), value);
  }
  return columns;
}

}  // namespace tailrace
