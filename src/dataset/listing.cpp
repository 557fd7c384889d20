#include "dataset/listing.h"

#include <fnmatch.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/error.h"

namespace tailrace {
namespace {

namespace fs = std::filesystem;

bool has_wildcard(const std::string& text) { return text.find_first_of("*?[") != std::string::npos; }

// What cannot be looked at counts as absent here, and is reported by whoever opens it.
bool is_present(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

bool is_folder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path.empty() ? "." : path, ignored);
}

bool is_hidden(const fs::path& path) {
  const std::string name = path.filename();
  if (name.starts_with('_')) return name.find('=') == std::string::npos || !is_folder(path);
  return name.starts_with('.');
}

std::vector<fs::path> visible_children(const fs::path& folder) {
  std::vector<fs::path> children;
  std::error_code error;
  for (fs::directory_iterator entry(folder.empty() ? "." : folder, error); !error && entry != end(entry);
       entry.increment(error)) {
    fs::path child = folder / entry->path().filename();
    if (!is_hidden(child)) children.push_back(std::move(child));
  }
  if (error) fail(ErrorCode::kIo, "cannot list {}: {}", folder.string(), error.message());
  return children;
}

/// Whether `folder` is a link back to a folder above it, which would make the tree endless.
bool leads_back(const fs::path& folder) {
  std::error_code ignored;
  if (!fs::is_symlink(folder, ignored)) return false;
  for (fs::path above = folder; above.has_relative_path();) {
    above = above.parent_path();
    if (fs::equivalent(above.empty() ? "." : above, folder, ignored)) return true;
  }
  return false;
}

/// Adds a file, or all the files below a folder.
void add_tree(const fs::path& path, std::set<std::string>& found) {
  if (!is_folder(path)) {
    if (!is_hidden(path)) found.insert(path);
    return;
  }
  for (const fs::path& child : visible_children(path)) {
    if (!leads_back(child)) add_tree(child, found);
  }
}

/// Adds what the parts of a pattern match, starting from `path`.
void add_matches(const fs::path& path, std::span<const std::string> parts, std::set<std::string>& found) {
  if (parts.empty()) return add_tree(path, found);
  if (!is_folder(path)) return;
  const std::string& part = parts.front();
  if (is_present(path / part)) return add_matches(path / part, parts.subspan(1), found);
  if (!has_wildcard(part)) return;
  if (part == "**") add_matches(path, parts.subspan(1), found);
  for (const fs::path& child : visible_children(path)) {
    if (leads_back(child) || fnmatch(part.c_str(), child.filename().c_str(), FNM_NOESCAPE) != 0) continue;
    add_matches(child, part == "**" ? parts : parts.subspan(1), found);
  }
}

}  // namespace

bool names_many_files(const std::string& location) {
  return is_present(location) ? is_folder(location) : has_wildcard(location);
}

std::vector<ListedFile> list_files(std::span<const std::string> locations) {
  std::vector<ListedFile> files;
  for (const std::string& location : locations) {
    if (!names_many_files(location)) {
      if (!is_hidden(location)) files.push_back({location});
      continue;
    }
    const fs::path path(location);
    const bool is_named_folder = is_folder(path);
    std::set<std::string> found;
    if (is_named_folder) {
      add_tree(path, found);
    } else {
      add_matches({}, std::vector<std::string>(path.begin(), path.end()), found);
    }
    if (found.empty()) fail(ErrorCode::kIo, "no file {} {}", is_named_folder ? "is in" : "matches", location);
    // Among several folders, their own names tell them apart, as in `year=2025 year=2026`.
    const size_t root = is_named_folder && locations.size() == 1 ? location.size() : 0;
    for (const std::string& file : found) files.push_back({file, root});
  }
  std::ranges::sort(files, {}, &ListedFile::path);
  return files;
}

}  // namespace tailrace
