#include "storage/listing.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/error.h"
#include "storage/folder_tree.h"
#include "storage/paths.h"

namespace tailrace {
namespace {

using Names = std::span<const std::string>;

constexpr std::string_view kWildcards = "*?[";

bool has_wildcard(std::string_view text) { return text.find_first_of(kWildcards) != std::string_view::npos; }

bool matches_name(const std::string& pattern, std::string_view name) {
  return fnmatch(pattern.c_str(), std::string(name).c_str(), FNM_NOESCAPE) == 0;
}

/// "a", "b" and "c" for "/a/./b//c".
std::vector<std::string> split_path(std::string_view path) {
  std::vector<std::string> names;
  while (!path.empty()) {
    const std::string_view name = path.substr(0, path.find('/'));
    if (!name.empty() && name != ".") names.emplace_back(name);
    path.remove_prefix(std::min(path.size(), name.size() + 1));
  }
  return names;
}

/// A folder such as `_key=value` is a partition. Hadoop marks a folder in a store with an empty `NAME_$folder$`.
bool is_hidden_name(std::string_view name, bool is_folder) {
  if (name.starts_with('_')) return !is_folder || name.find('=') == std::string_view::npos;
  return name.starts_with('.') || name.ends_with("_$folder$");
}

bool is_hidden_entry(const FileInfo& entry) { return is_hidden_name(last_name(entry.path), entry.is_folder); }

/// Whether a file is known to hold no rows. A shell's `lake/*` names such files along with the rest.
bool is_marker(const FileInfo& file) {
  constexpr std::array<std::string_view, 3> kNames = {"_SUCCESS", "_metadata", "_common_metadata"};
  const std::string_view name = last_name(file.path);
  if (name.starts_with("_started_") || name.starts_with("_committed_")) return true;
  return std::ranges::find(kNames, name) != kNames.end() || (file.size == 0 && is_hidden_entry(file));
}

[[noreturn]] void refuse_table_format(const std::string& folder, std::string_view table_format) {
  fail(ErrorCode::kUnsupported,
       "{} is a table of {}, whose folder also holds deleted rows; let a reader of that format choose its files",
       folder.empty() ? "." : folder, table_format);
}

/// Finds the files that folders and patterns stand for.
class FileFinder {
 public:
  FileFinder(const FileSystem& file_system, const std::stop_token& stop) : tree_(file_system, stop) {}

  FolderTree& tree() { return tree_; }
  const std::vector<std::string>& unfinished_tables() const { return unfinished_tables_; }

  std::vector<FileInfo> files_below(const std::string& folder) {
    std::vector<FileInfo> files;
    add_files_below({folder}, files);
    if (!files.empty()) check_folders_above(folder);
    return files;
  }

  std::vector<FileInfo> files_matching(std::string_view pattern) {
    const size_t first_name = pattern.rfind('/', pattern.find_first_of(kWildcards)) + 1;
    const std::string root(without_final_slash(pattern.substr(0, first_name)));
    const std::vector<std::string> names = split_path(pattern.substr(first_name));

    std::vector<FileInfo> files;
    std::vector<std::string> folders = {root};
    for (size_t i = 0; i < names.size(); ++i) {
      const bool is_last = i + 1 == names.size();
      if (enters_every_folder(Names(names).subspan(i))) tree_.load_recursively(folders);
      if (names[i] == "**") {
        if (!is_last) folders = with_folders_below(std::move(folders));
      } else if (!is_last && !has_wildcard(names[i])) {
        for (std::string& folder : folders) folder = join_path(folder, names[i]);
      } else {
        folders = match_children(folders, names[i], is_last ? &files : nullptr);
      }
    }
    add_files_below(std::move(folders), files);
    if (!files.empty()) check_folders_above(root);

    // `**` can reach a file in more ways than one.
    std::ranges::sort(files, {}, &FileInfo::path);
    files.erase(std::ranges::unique(files, {}, &FileInfo::path).begin(), files.end());
    return files;
  }

 private:
  /// As in `*/*/*.csv`, where one recursive listing gives little that is not needed.
  static bool enters_every_folder(Names pattern) {
    const auto matches_all = [](const std::string& name) { return name == "*" || name == "**"; };
    return pattern.size() > 1 && std::ranges::all_of(pattern.first(pattern.size() - 1), matches_all);
  }

  /// Returns the folders that match, and adds the files that do to `files`, unless that is null.
  std::vector<std::string> match_children(Names folders, const std::string& pattern, std::vector<FileInfo>* files) {
    std::vector<std::string> matched;
    tree_.load(folders);
    for (const std::string& folder : folders) {
      const std::vector<FileInfo>& children = checked_children(folder);
      // A name such as `odd [1]` means itself if there is one.
      const auto is_named = [&](const FileInfo& child) { return last_name(child.path) == pattern; };
      const bool is_literal = std::ranges::any_of(children, is_named);
      for (const FileInfo& child : children) {
        if (is_literal ? !is_named(child) : is_hidden_entry(child) || !matches_name(pattern, last_name(child.path))) {
          continue;
        }
        if (child.is_folder) {
          matched.push_back(child.path);
        } else if (files != nullptr && !marks_folder(child, children)) {
          files->push_back(child);
        }
      }
    }
    return matched;
  }

  /// Adds the visible folders at any depth, level by level, so that a store is asked for a whole level at once.
  std::vector<std::string> with_folders_below(std::vector<std::string> folders) {
    tree_.load_recursively(folders);
    for (size_t level_start = 0; level_start < folders.size();) {
      const size_t level_end = folders.size();
      tree_.load(Names(folders).subspan(level_start));
      for (size_t i = level_start; i < level_end; ++i) {
        for (const FileInfo& child : checked_children(folders[i])) {
          if (child.is_folder && !is_hidden_entry(child)) folders.push_back(child.path);
        }
      }
      level_start = level_end;
    }
    return folders;
  }

  void add_files_below(std::vector<std::string> folders, std::vector<FileInfo>& files) {
    for (const std::string& folder : with_folders_below(std::move(folders))) {
      const std::vector<FileInfo>& children = tree_.children(folder);
      for (const FileInfo& child : children) {
        if (!child.is_folder && !is_hidden_entry(child) && !marks_folder(child, children)) files.push_back(child);
      }
    }
  }

  /// Some stores keep an empty object of a folder's own name beside it. That of a partition may outlast its files.
  bool marks_folder(const FileInfo& file, const std::vector<FileInfo>& siblings) const {
    if (file.size != 0 || !tree_.is_remote()) return false;
    const auto is_its_folder = [&](const FileInfo& other) { return other.is_folder && other.path == file.path; };
    return last_name(file.path).find('=') != std::string_view::npos || std::ranges::any_of(siblings, is_its_folder);
  }

  const std::vector<FileInfo>& checked_children(const std::string& folder) {
    const std::vector<FileInfo>& children = tree_.children(folder);
    if (!checked_.insert(folder).second) return children;
    for (const FileInfo& child : children) {
      if (!child.is_folder) continue;
      const std::string_view name = last_name(child.path);
      if (name == "_delta_log") refuse_table_format(folder, "Delta Lake");
      if (name == ".hoodie") refuse_table_format(folder, "Apache Hudi");
      if (name == kUndoFolder) unfinished_tables_.push_back(folder.empty() ? "." : folder);
      if (name == "metadata") check_not_iceberg(folder);
    }
    return children;
  }

  void check_not_iceberg(const std::string& folder) {
    for (const FileInfo& file : tree_.children(join_path(folder, "metadata"))) {
      const bool is_snapshot = file.path.ends_with(".metadata.json") || file.path.ends_with(".metadata.json.gz");
      if (is_snapshot) refuse_table_format(folder, "Apache Iceberg");
    }
  }

  /// A partition of such a table, or Iceberg's `data` folder, holds deleted rows just as the whole does.
  void check_folders_above(std::string folder) {
    try {
      while (last_name(folder).find('=') != std::string_view::npos) {
        folder = std::string(parent_folder(folder));
        if (last_name(folder).find('=') == std::string_view::npos) checked_children(folder);
      }
      if (last_name(folder) == "data") check_not_iceberg(std::string(parent_folder(folder)));
    } catch (const Error& error) {
      // A user may be allowed one partition and nothing above it.
      if (error.code() != ErrorCode::kIo) throw;
    }
  }

  FolderTree tree_;
  std::set<std::string> checked_;
  std::vector<std::string> unfinished_tables_;
};

/// The files of a location that is not itself a file.
void add_folder_or_pattern(const FileSystem& file_system, FileFinder& finder, const std::string& location,
                           bool is_alone, std::vector<FoundFile>& found) {
  const std::string folder(without_final_slash(location));
  std::vector<FileInfo> files = finder.files_below(folder);
  // Among several folders, their own names tell them apart, as in `year=2025 year=2026`.
  const size_t partitions_from = is_alone && !files.empty() ? folder.size() : 0;
  if (files.empty()) {
    const bool exists = !finder.tree().children(folder).empty();
    if (!exists && has_wildcard(location)) {
      files = finder.files_matching(location);
      if (files.empty()) fail(ErrorCode::kIo, "no file matches {}", location);
    } else if (exists || file_system.info(folder)) {
      fail(ErrorCode::kIo, "no file is in {}", location);
    } else {
      fail(ErrorCode::kIo, "cannot open {}: No such file or directory", location);
    }
  }
  for (FileInfo& file : files) found.push_back({std::move(file), partitions_from});
}

/// In a store, a name without an extension is most likely a folder, and asking that first saves it a request.
bool is_folder_by_listing(FolderTree& tree, const std::string& location) {
  if (last_name(location).find('.') != std::string_view::npos || has_wildcard(location)) return false;
  try {
    return tree.load_recursively({&location, 1}) && !tree.children(location).empty();
  } catch (const Error& error) {
    // A user may be allowed to read and not to list. If it is no file either, the next listing says so.
    if (error.code() != ErrorCode::kIo) throw;
    return false;
  }
}

FoundFiles find_at_one(const FileSystem& file_system, FileFinder& finder, const std::string& location) {
  FoundFiles found;
  if (!location.ends_with('/') && !is_folder_by_listing(finder.tree(), location)) {
    std::optional<OpenedFile> file;
    finder.tree().for_each_request(1, [&](size_t) { file = file_system.open_if_file(location); });
    if (file) {
      found.files.push_back({.info = std::move(file->info), .is_named = true});
      found.only_file = std::move(file->source);
      return found;
    }
  }
  add_folder_or_pattern(file_system, finder, location, true, found.files);
  return found;
}

FoundFiles find_at_several(const FileSystem& file_system, FileFinder& finder, Names locations) {
  std::vector<std::optional<FileInfo>> named(locations.size());
  finder.tree().for_each_request(locations.size(), [&](size_t i) {
    if (!locations[i].ends_with('/')) named[i] = file_system.info(locations[i]);
  });
  FoundFiles found;
  for (size_t i = 0; i < locations.size(); ++i) {
    std::optional<FileInfo>& file = named[i];
    if (file && !file->is_folder) {
      if (!is_marker(*file)) found.files.push_back({.info = *std::move(file), .is_named = true});
      continue;
    }
    const std::string_view folder = without_final_slash(locations[i]);
    if (last_name(folder) == "_delta_log") refuse_table_format(std::string(parent_folder(folder)), "Delta Lake");
    // A shell's `lake/*` names these too, and they hold the output of tasks that have not been committed.
    if (last_name(folder) == "_temporary") continue;
    add_folder_or_pattern(file_system, finder, locations[i], false, found.files);
  }
  if (found.files.empty()) fail(ErrorCode::kIo, "{} and the others are only markers, which hold no rows", locations[0]);
  return found;
}

/// Whether `pattern` matches the file that `names` lead to, or a folder above it.
bool matches_path(Names pattern, Names names) {
  if (names.empty()) return pattern.empty();
  const bool is_visible = !is_hidden_name(names.front(), names.size() > 1);
  if (pattern.empty()) return is_visible && matches_path(pattern, names.subspan(1));
  if (pattern.front() == "**") {
    return matches_path(pattern.subspan(1), names) || (is_visible && matches_path(pattern, names.subspan(1)));
  }
  const bool matches = pattern.front() == names.front() || (is_visible && matches_name(pattern.front(), names.front()));
  return matches && matches_path(pattern.subspan(1), names.subspan(1));
}

}  // namespace

FoundFiles find_files(const FileSystem& file_system, std::span<const std::string> locations,
                      const std::stop_token& stop) {
  if (locations.empty()) fail(ErrorCode::kInvalidArgument, "the list of files to read is empty");
  FileFinder finder(file_system, stop);
  // An unset variable in a script must not stand for the working folder.
  if (!finder.tree().is_remote() && std::ranges::any_of(locations, &std::string::empty)) {
    fail(ErrorCode::kIo, "cannot open an empty path: No such file or directory");
  }
  FoundFiles found = locations.size() == 1 ? find_at_one(file_system, finder, locations.front())
                                           : find_at_several(file_system, finder, locations);
  std::ranges::sort(found.files, {}, [](const FoundFile& file) -> const std::string& { return file.info.path; });
  found.unfinished_tables = finder.unfinished_tables();
  return found;
}

std::vector<FileInfo> list_table(const FileSystem& file_system, const std::string& folder,
                                 const std::stop_token& stop) {
  std::vector<FileInfo> files = FileFinder(file_system, stop).files_below(std::string(without_final_slash(folder)));
  std::ranges::sort(files, {}, &FileInfo::path);
  return files;
}

bool would_find(std::string_view location, std::string_view path) {
  return location.starts_with('/') == path.starts_with('/') && matches_path(split_path(location), split_path(path));
}

}  // namespace tailrace
