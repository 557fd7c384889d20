// Folders, globs and lists of them, as the files that they stand for, in any FileSystem.
#pragma once

#include <memory>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "tailrace/file_system.h"

namespace tailrace {

/// A table has a folder of this name while a commit to it is under way, and after one has died.
constexpr std::string_view kUndoFolder = ".tailrace_undo";

struct FoundFile {
  FileInfo info;

  /// `key=value` folders count from this byte of the path on: below a folder that was named alone, or else all.
  size_t partitions_from = 0;

  /// Whether it was named itself, and not found in a folder or by a pattern. Such a file must never be passed over.
  bool is_named = false;
};

struct FoundFiles {
  /// Sorted by path, and never empty.
  std::vector<FoundFile> files;

  /// If the only location was a file, that file, which was opened to find out. Otherwise null.
  std::shared_ptr<const Source> only_file;

  /// The folders on the way that have a kUndoFolder.
  std::vector<std::string> unfinished_tables;
};

/// The files at `locations`. A folder gives all that are below it. A location that is absent and has `*`, `?` or `[` is
/// a pattern, in which `**` spans folders. Both pass over what is hidden.
/// Throws kIo for a location that gives no file, and kUnsupported for a table of Delta Lake, Iceberg or Hudi.
FoundFiles find_files(const FileSystem& file_system, std::span<const std::string> locations,
                      const std::stop_token& stop = {});

/// The files that reading `folder` would take, sorted by path. It may be empty or absent. Refuses what find_files()
/// does.
std::vector<FileInfo> list_table(const FileSystem& file_system, const std::string& folder,
                                 const std::stop_token& stop = {});

/// Whether a file at `path`, which need not exist, would be among those of `location`. It compares only their text.
bool would_find(std::string_view location, std::string_view path);

}  // namespace tailrace
