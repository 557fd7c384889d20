// Folders, globs and lists of them, as the files that they stand for.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace tailrace {

struct ListedFile {
  std::string path;

  /// `key=value` folders count from this byte of the path on: below a folder that was named, and otherwise all.
  size_t partitions_from = 0;
};

/// Whether `location` is a local folder, or a pattern (with `*`, `?` or `[`) that is not itself a file's name.
bool names_many_files(const std::string& location);

/// The local files at `locations`, sorted by path and each once. A folder gives all that are below it, and in a pattern
/// `**` spans folders. What they find leaves out files and folders named `_*` or `.*`, but for `_key=value` folders.
/// Throws kIo for a location that gives no file.
std::vector<ListedFile> list_files(std::span<const std::string> locations);

}  // namespace tailrace
