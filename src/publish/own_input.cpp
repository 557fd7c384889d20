#include "publish/own_input.h"

#include <algorithm>
#include <set>

#include "storage/paths.h"

namespace tailrace {
namespace {

/// One spelling for all the paths that lead to a place.
std::string real_path(const FileSystem& file_system, std::string_view path) {
  const auto* disk = dynamic_cast<const Disk*>(&file_system);
  return disk != nullptr ? disk->resolve(std::string(path.empty() ? "." : path))
                         : std::string(without_final_slash(path));
}

bool is_same_version(const FileInfo& a, const FileInfo& b) { return a.size == b.size && a.version == b.version; }

/// Two objects may stand for one store, and two stores may have the same paths. A file of the input tells them apart.
bool is_same_storage(const InputFiles& input, const FileSystem& file_system) {
  if (input.file_system == &file_system) return true;
  const bool is_disk = dynamic_cast<const Disk*>(&file_system) != nullptr;
  if (is_disk != (dynamic_cast<const Disk*>(input.file_system) != nullptr)) return false;
  if (is_disk) return true;
  const std::optional<FileInfo> there = file_system.info(input.files.front().info.path);
  return there && is_same_version(*there, input.files.front().info);
}

/// What follows `folder` in `path`, if it lies within it.
std::optional<std::string> path_within(const std::string& folder, std::string_view path) {
  if (path == folder) return "";
  const std::string prefix = join_path(folder, "");
  return path.starts_with(prefix) ? std::optional<std::string>(path.substr(prefix.size())) : std::nullopt;
}

/// The path by which a listing of `real_folder` comes to `folder`, if it does. A link on the way may lead out of it.
std::optional<std::string> folder_within(const std::string& real_folder, const FileSystem& file_system,
                                         std::string_view folder) {
  if (std::optional<std::string> direct = path_within(real_folder, real_path(file_system, folder))) return direct;
  if (folder.empty() || folder == "/" || last_name(folder) == "..") return std::nullopt;
  const std::optional<std::string> above = folder_within(real_folder, file_system, parent_folder(folder));
  return above ? std::optional(join_path(*above, last_name(folder))) : std::nullopt;
}

}  // namespace

void check_file_is_no_input(const InputFiles& input, const FileSystem& file_system, const std::string& path,
                            WriteMode mode) {
  if (input.files.size() < 2) return;
  const std::string real = real_path(file_system, path);
  for (const FoundFile& file : input.files) {
    const std::string_view name = last_name(file.info.path);
    if (name != last_name(path) && name != last_name(real)) continue;
    if (file.is_named && mode == WriteMode::kOverwrite) continue;
    if (real_path(*input.file_system, file.info.path) != real || !is_same_storage(input, file_system)) continue;
    fail(ErrorCode::kInvalidArgument,
         "{} is among the inputs, so its rows would be added to it again; remove it first or write elsewhere{}", path,
         file.is_named ? ", or give mode=overwrite if that is meant" : "");
  }
}

InputOverlap::InputOverlap(const InputFiles& input, const FileSystem& file_system, std::string folder, WriteMode mode)
    : folder_(std::move(folder)), mode_(mode) {
  if (input.files.empty()) return;
  real_folder_ = real_path(file_system, folder_);

  for (const std::string& location : input.locations) {
    // Only a location whose fixed start lies above or within the folder can find anything there.
    std::string real = real_path(*input.file_system, location);
    const std::string start = real.substr(0, real.find_first_of("*?["));
    if (start.starts_with(real_folder_) || real_folder_.starts_with(start))
      locations_.push_back({location, std::move(real)});
  }
  if (locations_.empty()) return;
  if (!is_same_storage(input, file_system)) {
    locations_.clear();
    return;
  }

  std::set<std::string_view> named;
  std::optional<std::string_view> last_parent;
  std::optional<std::string> parent_within;
  for (const FoundFile& file : input.files) {
    if (file.is_named) named.insert(file.info.path);
    const std::string_view parent = parent_folder(file.info.path);
    if (std::exchange(last_parent, parent) != parent)
      parent_within = folder_within(real_folder_, *input.file_system, parent);
    if (parent_within) read_files_[join_path(*parent_within, last_name(file.info.path))] = file.info;
  }
  std::erase_if(locations_, [&](const Location& location) { return named.contains(location.given); });
}

const InputOverlap::Location* InputOverlap::location_that_finds(std::string_view path) const {
  const std::string real = join_path(real_folder_, path);
  const auto found = std::ranges::find_if(locations_, [&](const Location& at) { return would_find(at.real, real); });
  return found == locations_.end() ? nullptr : &*found;
}

void InputOverlap::check_new_file(std::string_view path) const {
  const Location* location = location_that_finds(path);
  if (location == nullptr) return;
  // One partition may be rewritten from the table around it.
  const bool is_partition = last_name(real_folder_).find('=') != std::string_view::npos;
  if (!is_partition && !path_within(real_folder_, location->real)) {
    fail(ErrorCode::kInvalidArgument,
         "{} lies within the input {}, so in any mode the next run would read its own output; write elsewhere", folder_,
         location->given);
  }
  if (mode_ == WriteMode::kAddPartitions) {
    fail(ErrorCode::kInvalidArgument, "{} is also the input; give mode=overwrite to rewrite it in place", folder_);
  }
}

void InputOverlap::check_unchanged(const StoredTable& table, std::span<const FileInfo> leaving) const {
  if (read_files_.empty() || leaving.empty()) return;
  for (const FileInfo& file : leaving) {
    const std::string path(table.relative_path(file));
    const auto read = read_files_.find(path);
    const bool has_changed =
        read == read_files_.end() ? location_that_finds(path) != nullptr : !is_same_version(read->second, file);
    if (has_changed) {
      fail(ErrorCode::kIo, "{} has changed since it was opened: {} was {}. Nothing was written; open it again", folder_,
           file.path, read == read_files_.end() ? "added" : "replaced");
    }
  }
}

}  // namespace tailrace
