// Where a table's files are.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "storage/listing.h"

namespace tailrace {

struct Locations {
  std::shared_ptr<FileSystem> file_system;

  /// Files, folders and patterns, as the user gave them.
  std::vector<std::string> locations;

  /// Whether they were given as a list, though it may be of one file. The `key=value` folders of a file count in a
  /// list, but not when it is named alone.
  bool is_list = false;
};

/// Enough to open the same files again without listing, and to tell whether a write would change them.
struct TableOrigin : Locations {
  /// Without the strays that were passed over.
  std::vector<FoundFile> files;
};

}  // namespace tailrace
