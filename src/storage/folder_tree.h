// The folders of a FileSystem, each listed at most once, and in a store many at a time.
#pragma once

#include <functional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "base/resources.h"
#include "tailrace/file_system.h"

namespace tailrace {

/// Used by one thread. Folders' paths have no `/` at their ends.
class FolderTree {
 public:
  FolderTree(const FileSystem& file_system, std::stop_token stop);

  /// Whether requests take long, as anywhere but on a disk.
  bool is_remote() const { return is_remote_; }

  /// What is directly in `folder`. The reference stays valid.
  const std::vector<FileInfo>& children(const std::string& folder);

  /// Lists these folders side by side, for later calls of children().
  void load(std::span<const std::string> folders);

  /// Lists all that is below these folders, if the FileSystem can do that in one step. Returns whether it can.
  bool load_recursively(std::span<const std::string> folders);

  /// Calls `request` for each number below `count`. A store gets many at once. Throws the first failure.
  void for_each_request(size_t count, const std::function<void(size_t)>& request) const;

 private:
  bool is_covered(std::string_view folder) const;
  void add_recursive_listing(const std::string& root, std::vector<FileInfo> files);

  const FileSystem& file_system_;
  const std::shared_ptr<Resources> resources_;  // Where a FileSystem that waits finds the stop token.
  const bool is_remote_;
  std::unordered_map<std::string, std::vector<FileInfo>> children_;
  std::unordered_set<std::string> loaded_recursively_;
};

}  // namespace tailrace
