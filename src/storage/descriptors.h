// System calls with their retries and errors, for the rest of this folder.
#pragma once

#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "base/descriptor.h"

namespace tailrace {

/// Waits while the descriptor would block. `name` stands for it in messages, here and below.
void write_all(int descriptor, ByteSpan bytes, const std::string& name);

void write_all_at(int descriptor, uint64_t offset, ByteSpan bytes, const std::string& name);

/// False if the file ends before `destination` is full.
bool read_all_at(int descriptor, uint64_t offset, std::span<std::byte> destination, const std::string& name);

/// Waits for some bytes of a pipe, and returns 0 only at its end. Throws kCancelled once `stop` is requested.
size_t read_available(int descriptor, std::span<std::byte> destination, const std::string& name,
                      const std::stop_token& stop);

/// Waits until a file's bytes, or a folder's names, are on the disk.
void sync_to_disk(int descriptor, const std::string& name);

struct FolderEntry {
  std::string name;
  /// False also where the file system does not say, and for a link to a folder.
  bool is_known_folder = false;
};

/// What an open folder holds, without `.` and `..`.
std::vector<FolderEntry> entries_in_folder(const Descriptor& folder, const std::string& name);

/// Where the link at `path` leads in one step, or nothing if it is no link. Relative paths start from the folder that
/// `base` has open, here and below.
std::optional<std::string> follow_link(int base, const std::string& path);

/// Gives `to` the owner, group, mode and access control list of `from`, as far as this user may.
void copy_file_access(int base, const std::string& from, int to);

/// The path that system calls take for a folder, which a FileSystem may give as empty.
inline const char* folder_argument(const std::string& folder) { return folder.empty() ? "." : folder.c_str(); }

}  // namespace tailrace
