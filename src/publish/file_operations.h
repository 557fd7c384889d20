// Small steps on files that commits on disks and in stores share.
#pragma once

#include <functional>
#include <string>

#include "run/run.h"
#include "storage/disk.h"

namespace tailrace {

/// Sixteen hexadecimal digits that no other writer will choose.
std::string random_token();

/// Creates the file at `path`, or replaces it, with all of `source`.
void copy_to_file(const Source& source, FileSystem& file_system, const std::string& path);

/// Throws kIo if there is no such file.
std::shared_ptr<const Source> open_existing(const FileSystem& file_system, const std::string& path);

/// Removes a folder of ours, which holds only files.
void remove_flat_folder(Disk& disk, const std::string& folder);

/// Calls `request(i)` for each i below `count`, several at once unless the context has only one thread. After a failure
/// it starts no more, and throws when those under way have ended.
void for_each_request(size_t count, Context context, const std::function<void(size_t)>& request);

/// For tidying whose failure must hide neither the error being handled nor a commit's success.
/// Returns whether it worked.
template <class Action>
bool try_to(const Action& action) noexcept {
  try {
    action();
    return true;
  } catch (...) {
    return false;
  }
}

}  // namespace tailrace
