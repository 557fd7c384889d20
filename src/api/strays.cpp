#include "api/strays.h"

#include <fnmatch.h>

#include <algorithm>

#include "api/detect.h"
#include "api/file_names.h"
#include "base/ascii.h"
#include "dataset/files_ahead.h"
#include "dataset/stored_files.h"
#include "storage/paths.h"

namespace tailrace {
namespace {

/// Besides those of our formats. A file of rows that we cannot read must be an error, and not be passed over.
constexpr std::string_view kOtherTableExtensions[] = {"tab", "psv", "jsonlines", "orc", "avro"};

bool has_extension_among(std::string_view name, std::span<const std::string_view> extensions) {
  const size_t dot = name.rfind('.');
  const auto is_its = [&](std::string_view known) { return ascii::equal_ignoring_case(known, name.substr(dot + 1)); };
  return dot != std::string_view::npos && std::ranges::any_of(extensions, is_its);
}

bool has_table_extension(std::string_view path) {
  path = without_compressor_extension(path);
  return format_by_extension(path) != nullptr || has_extension_among(path, kOtherTableExtensions);
}

/// The last names of those patterns that say more than `*` does.
std::vector<std::string> name_patterns(const Locations& where) {
  std::vector<std::string> patterns;
  for (const std::string& location : where.locations) {
    const std::string_view name = last_name(location);
    const bool has_wildcard = name.find_first_of("*?[") != std::string_view::npos;
    if (has_wildcard && name.find_first_not_of("*.") != std::string_view::npos) patterns.emplace_back(name);
  }
  return patterns;
}

/// The positions of the files that only their magic bytes could show to be tables.
std::vector<size_t> doubtful_files(const TableOrigin& origin) {
  const std::vector<std::string> patterns = name_patterns(origin);
  std::vector<size_t> doubtful;
  for (size_t i = 0; i < origin.files.size(); ++i) {
    const FoundFile& file = origin.files[i];
    if (file.is_named || has_table_extension(file.info.path)) continue;
    const std::string name(last_name(file.info.path));
    const auto picks_it = [&](const std::string& pattern) {
      return fnmatch(pattern.c_str(), name.c_str(), FNM_NOESCAPE) == 0;
    };
    if (std::ranges::none_of(patterns, picks_it)) doubtful.push_back(i);
  }
  return doubtful;
}

std::vector<size_t> without_magic(const TableOrigin& origin, std::span<const size_t> doubtful, Scheduler& scheduler) {
  const StoredFiles files(origin.file_system, origin.files, /*memory_map=*/false);
  Fetcher& fetcher = scheduler.run().fetcher();
  FilesAhead ahead(doubtful.size(), fetcher, [&](size_t i) {
    return files.fetch(doubtful[i], {{0, std::min(kHeadBytes, files[doubtful[i]].info.size)}}, fetcher);
  });
  std::vector<size_t> strays;
  for (const size_t file : doubtful) {
    scheduler.check_cancelled();
    const Lease head = ahead.next();
    if (files[file].info.size == 0 || format_by_magic(files.bytes(file)) == nullptr) strays.push_back(file);
  }
  return strays;
}

}  // namespace

bool is_stray(const FileSystem& file_system, const FileInfo& file) {
  if (has_table_extension(file.path)) return false;
  return file.size == 0 || format_by_magic(FileBytes(file_system.open(file), file.path)) == nullptr;
}

void remove_strays(TableOrigin& origin, const InputOptions& options, Scheduler& scheduler) {
  const std::vector<size_t> doubtful = doubtful_files(origin);
  if (doubtful.empty()) return;
  // Hive and Hadoop give their files no extension. With a schema, those must not all be opened now.
  const bool all_are_doubtful = doubtful.size() == origin.files.size();
  const bool is_text = options.format != nullptr && options.format->is_text;
  std::vector<size_t> strays;
  if (all_are_doubtful && (is_text || options.table.schema)) {
    std::ranges::copy_if(doubtful, std::back_inserter(strays),
                         [&](size_t i) { return origin.files[i].info.size == 0; });
  } else {
    strays = without_magic(origin, doubtful, scheduler);
  }
  if (strays.empty()) return;

  const std::string first = origin.files[strays.front()].info.path;
  if (strays.size() == origin.files.size()) {
    fail(ErrorCode::kInvalidArgument,
         "no file of {} has a table's extension or magic bytes; if those such as {} are text, name its format with the "
         "option format",
         origin.locations.front(), first);
  }
  scheduler.run().warn(
      format("passed over {} without a table's extension or magic bytes, {}{}; name such a file, or give "
             "a pattern such as *.txt, to read it",
             strays.size() == 1 ? "1 file" : format("{} files", strays.size()),
             strays.size() == 1 ? "" : "starting with ", first));
  std::vector<FoundFile> kept;
  for (size_t i = 0; i < origin.files.size(); ++i) {
    if (!std::ranges::binary_search(strays, i)) kept.push_back(std::move(origin.files[i]));
  }
  origin.files = std::move(kept);
}

}  // namespace tailrace
