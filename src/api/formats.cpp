#include "api/formats.h"

#include <algorithm>
#include <string>
#include <vector>

#include "base/ascii.h"
#include "base/error.h"

namespace tailrace {
namespace {

// In the order of FormatId.
constexpr Format kFormats[] = {
    {.id = FormatId::kVortex, .name = "vortex", .extensions = {"vortex", "vtx"}},
    {.id = FormatId::kParquet, .name = "parquet", .extensions = {"parquet", "pq"}},
    {.id = FormatId::kArrow, .name = "arrow", .extensions = {"arrow", "feather", "ipc"}},
    {.id = FormatId::kArrows, .name = "arrows", .extensions = {"arrows"}},
    {.id = FormatId::kJson, .name = "json", .extensions = {"json"}, .is_text = true},
    {.id = FormatId::kNdjson, .name = "ndjson", .extensions = {"ndjson", "jsonl"}, .is_text = true},
    {.id = FormatId::kCsv, .name = "csv", .extensions = {"csv"}, .is_text = true},
    {.id = FormatId::kCubeDefault, .name = "cube-default", .is_text = true, .is_file = false},
    {.id = FormatId::kCubeCompact, .name = "cube-compact", .is_text = true, .is_file = false},
    {.id = FormatId::kCubeColumnar, .name = "cube-columnar", .is_text = true, .is_file = false},
};

}  // namespace

std::string list_of_formats() {
  std::string list;
  for (const Format& known : kFormats) list.append(list.empty() ? "" : ", ").append(known.name);
  return list;
}

std::span<const Format> all_formats() { return kFormats; }

const Format& format_of(FormatId id) { return kFormats[static_cast<size_t>(id)]; }

const Format& format_named(std::string_view name) {
  const auto* found = std::ranges::find(kFormats, name, &Format::name);
  if (found != std::end(kFormats)) return *found;

  std::vector<std::string> names;
  for (const Format& known : kFormats) names.emplace_back(known.name);
  fail(ErrorCode::kInvalidArgument, "unknown format \"{}\" (the formats are {}){}", name, list_of_formats(),
       suggest_nearest(name, names));
}

const Format* format_by_extension(std::string_view path) {
  const size_t dot = path.rfind('.');
  if (dot == std::string_view::npos || dot + 1 == path.size()) return nullptr;
  const auto matches = [&](std::string_view known) { return ascii::equal_ignoring_case(known, path.substr(dot + 1)); };
  for (const Format& known : kFormats) {
    if (std::ranges::any_of(known.extensions, matches)) return &known;
  }
  return nullptr;
}

const Format& output_format(std::string_view name, std::string_view path) {
  if (!name.empty()) return format_named(name);
  if (const Format* found = format_by_extension(path)) return *found;
  if (path.empty()) fail(ErrorCode::kInvalidArgument, "this output needs a format: one of {}", list_of_formats());
  fail(ErrorCode::kInvalidArgument, "the extension of {} does not tell its format; name one of {}", path,
       list_of_formats());
}

}  // namespace tailrace
