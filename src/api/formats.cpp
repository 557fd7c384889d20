#include "api/formats.h"

#include <algorithm>
#include <string>
#include <vector>

#include "api/file_names.h"
#include "api/format_rows.h"
#include "base/ascii.h"
#include "base/error.h"

namespace tailrace {

std::span<const Format> all_formats() {
  // In the order of FormatId.
  static const Format formats[] = {
      vortex_format(), parquet_format(), arrow_file_format(),   arrow_stream_format(), json_format(),
      ndjson_format(), csv_format(),     cube_default_format(), cube_compact_format(), cube_columnar_format(),
  };
  return formats;
}

std::string list_of_formats() {
  std::string list;
  for (const Format& known : all_formats()) list.append(list.empty() ? "" : ", ").append(known.name);
  return list;
}

const Format& format_of(FormatId id) { return all_formats()[static_cast<size_t>(id)]; }

const Format& format_named(std::string_view name) {
  const auto found = std::ranges::find(all_formats(), name, &Format::name);
  if (found != all_formats().end()) return *found;

  if (const Format* meant = format_by_extension(format(".{}", name))) {
    const bool has_tabs = ascii::equal_ignoring_case(name, "tsv");
    fail(ErrorCode::kInvalidArgument, "unknown format \"{}\"; such files have the format \"{}\"{}", name, meant->name,
         has_tabs ? ", and are written with the option output_delimiter set to \"tab\"" : "");
  }
  std::vector<std::string> names;
  for (const Format& known : all_formats()) names.emplace_back(known.name);
  fail(ErrorCode::kInvalidArgument, "unknown format \"{}\" (the formats are {}){}", name, list_of_formats(),
       suggest_nearest(name, names));
}

const Format* format_by_extension(std::string_view path) {
  const size_t dot = path.rfind('.');
  if (dot == std::string_view::npos || dot + 1 == path.size()) return nullptr;
  const auto matches = [&](std::string_view known) { return ascii::equal_ignoring_case(known, path.substr(dot + 1)); };
  for (const Format& known : all_formats()) {
    if (std::ranges::any_of(known.extensions, matches)) return &known;
  }
  return nullptr;
}

const Format& output_format(std::string_view name, std::string_view path) {
  if (!name.empty()) return format_named(name);
  if (const Format* found = format_by_extension(without_compressor_extension(path))) return *found;
  if (path.empty()) fail(ErrorCode::kInvalidArgument, "this output needs a format: one of {}", list_of_formats());
  fail(ErrorCode::kInvalidArgument, "the extension of {} does not tell its format; name one of {}", path,
       list_of_formats());
}

}  // namespace tailrace
