// Folders, globs and lists of them, as the files that they stand for.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace tailrace {

struct ListedFile {
  std::string path;

  /// `key=value` folders count from this byte of the path on: below a folder that was named alone, or else all.
  size_t partitions_from = 0;
};

/// Whether `location` is a local folder, or a pattern (with `*`, `?` or `[`) that is not itself a file's name.
bool names_many_files(const std::string& location);

/// The local files at `locations`, sorted by path and without those named `_*` or `.*`. A folder gives all that are
/// below it, and in a pattern `**` spans folders; both pass over folders with such names, but for `_key=value` ones.
/// Throws kIo for a folder or a pattern that gives no file.
std::vector<ListedFile> list_files(std::span<const std::string> locations);

}  // namespace tailrace
