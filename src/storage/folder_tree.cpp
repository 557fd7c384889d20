#include "storage/folder_tree.h"

#include <algorithm>
#include <atomic>
#include <future>

#include "base/error.h"
#include "storage/disk.h"
#include "storage/paths.h"

namespace tailrace {

FolderTree::FolderTree(const FileSystem& file_system, std::stop_token stop)
    : file_system_(file_system),
      resources_(std::make_shared<Resources>(nullptr, nullptr, std::move(stop))),
      is_remote_(dynamic_cast<const Disk*>(&file_system) == nullptr) {}

const std::vector<FileInfo>& FolderTree::children(const std::string& folder) {
  if (!children_.contains(folder)) load({&folder, 1});
  return children_[folder];
}

void FolderTree::load(std::span<const std::string> folders) {
  std::vector<std::string> wanted;
  for (const std::string& folder : folders) {
    if (!children_.contains(folder) && !is_covered(folder)) wanted.push_back(folder);
  }
  std::vector<std::vector<FileInfo>> listings(wanted.size());
  for_each_request(wanted.size(), [&](size_t i) { listings[i] = file_system_.list(wanted[i]); });
  for (size_t i = 0; i < wanted.size(); ++i) {
    // Some stores list a folder's own marker, which would make the folder its own child.
    std::erase_if(listings[i], [&](const FileInfo& child) { return child.path.size() <= wanted[i].size(); });
    std::erase_if(listings[i], [](const FileInfo& child) { return child.path.ends_with('/'); });
    children_.emplace(wanted[i], std::move(listings[i]));
  }
}

bool FolderTree::load_recursively(std::span<const std::string> folders) {
  if (!is_remote_) return false;
  std::vector<std::string> wanted;
  for (const std::string& folder : folders) {
    if (!is_covered(folder)) wanted.push_back(folder);
  }
  std::vector<std::optional<std::vector<FileInfo>>> listings(wanted.size());
  for_each_request(wanted.size(), [&](size_t i) { listings[i] = file_system_.list_recursively(wanted[i]); });
  for (size_t i = 0; i < wanted.size(); ++i) {
    std::optional<std::vector<FileInfo>>& listing = listings[i];
    if (!listing) return false;
    add_recursive_listing(wanted[i], *std::move(listing));
  }
  return true;
}

/// Whether a recursive listing has given all that is in `folder`.
bool FolderTree::is_covered(std::string_view folder) const {
  if (loaded_recursively_.empty()) return false;
  while (!loaded_recursively_.contains(std::string(folder))) {
    if (folder.empty() || folder == "/") return false;
    folder = parent_folder(folder);
  }
  return true;
}

void FolderTree::add_recursive_listing(const std::string& root, std::vector<FileInfo> files) {
  const std::string prefix = join_path(root, "");
  std::unordered_map<std::string, std::vector<FileInfo>> found{{root, {}}};
  for (FileInfo& file : files) {
    if (file.is_folder || !file.path.starts_with(prefix) || file.path.ends_with('/')) continue;
    // Adds the file to its folder, that folder to its own if it is new, and so on upwards.
    FileInfo child = std::move(file);
    while (true) {
      const auto [folder, is_new] = found.try_emplace(std::string(parent_folder(child.path)));
      folder->second.push_back(std::move(child));
      if (!is_new || folder->first.size() <= root.size()) break;
      child = {.path = folder->first, .is_folder = true};
    }
  }
  children_.merge(found);
  loaded_recursively_.insert(root);
}

void FolderTree::for_each_request(size_t count, const std::function<void(size_t)>& request) const {
  constexpr size_t kMostOpenRequests = 32;
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    const ResourceScope scope(resources_);
    try {
      for (size_t i = next++; i < count; i = next++) {
        resources_->check_cancelled();
        request(i);
      }
    } catch (...) {
      next = count;
      throw;
    }
  };
  std::vector<std::future<void>> helpers;  // Each waits for its thread when it is destroyed.
  const size_t threads = is_remote_ ? std::min(count, kMostOpenRequests) : 1;
  for (size_t i = 1; i < threads; ++i) helpers.push_back(std::async(std::launch::async, work));
  work();
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace tailrace
