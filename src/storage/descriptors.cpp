#include "storage/descriptors.h"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#ifdef __linux__
#include <sys/xattr.h>
#endif

#include <algorithm>
#include <cerrno>
#include <climits>
#include <memory>

#include "base/error.h"
#include "base/resources.h"
#include "storage/paths.h"

namespace tailrace {
namespace {

/// macOS refuses to read or write 2 GiB at once, where Linux just does less than it was asked.
size_t bytes_for_one_call(ByteSpan bytes) { return std::min<size_t>(bytes.size(), 1024 * kMiB); }

/// Where a file has such a list, the group's bits of its mode are only a mask, so the mode alone could widen access.
void copy_access_control_list([[maybe_unused]] int base, [[maybe_unused]] const std::string& from,
                              [[maybe_unused]] int to) {
#ifdef __linux__
  constexpr const char* kAttribute = "system.posix_acl_access";
  constexpr size_t kLargestAttribute = 65'536;
  const Descriptor model(openat(base, from.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!model) return;
  std::string list(kLargestAttribute, '\0');
  const ssize_t size = fgetxattr(model.get(), kAttribute, list.data(), list.size());
  if (size > 0) {
    fsetxattr(to, kAttribute, list.data(), size, 0);
  } else {
    fremovexattr(to, kAttribute);  // The new file may have inherited one from its folder.
  }
#endif
}

/// Waits until poll() reports one of `events`. Throws kCancelled once `stop` is requested.
void wait_until_ready(int descriptor, short events, const std::stop_token& stop) {
  constexpr int kMillisecondsBetweenChecks = 100;
  pollfd waiting{.fd = descriptor, .events = events};
  bool is_ready = false;
  while (!is_ready) {
    is_ready = poll(&waiting, 1, stop.stop_possible() ? kMillisecondsBetweenChecks : -1) > 0;
    if (stop.stop_requested()) fail(ErrorCode::kCancelled, "the wait for a pipe was cancelled");
  }
}

}  // namespace

void write_all(int descriptor, ByteSpan bytes, const std::string& name) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor, bytes.data(), bytes_for_one_call(bytes));
    if (count >= 0) {
      bytes = bytes.subspan(count);
    } else if (errno == EAGAIN) {
      wait_until_ready(descriptor, POLLOUT, Resources::current()->stop());
    } else if (errno != EINTR) {
      fail_system("write", name);
    }
  }
}

void write_all_at(int descriptor, uint64_t offset, ByteSpan bytes, const std::string& name) {
  while (!bytes.empty()) {
    const ssize_t count = pwrite(descriptor, bytes.data(), bytes_for_one_call(bytes), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail_system("write", name);
    offset += count;
    bytes = bytes.subspan(count);
  }
}

bool read_all_at(int descriptor, uint64_t offset, std::span<std::byte> destination, const std::string& name) {
  while (!destination.empty()) {
    const ssize_t count =
        pread(descriptor, destination.data(), bytes_for_one_call(destination), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail_system("read", name);
    if (count == 0) return false;
    offset += count;
    destination = destination.subspan(count);
  }
  return true;
}

size_t read_available(int descriptor, std::span<std::byte> destination, const std::string& name,
                      const std::stop_token& stop) {
  while (true) {
    wait_until_ready(descriptor, POLLIN, stop);
    const ssize_t count = read(descriptor, destination.data(), bytes_for_one_call(destination));
    if (count >= 0) return count;
    if (errno != EINTR && errno != EAGAIN) fail_system("read", name);
  }
}

void sync_to_disk(int descriptor, const std::string& name) {
#ifdef F_FULLFSYNC
  // On macOS, fsync() leaves the bytes in the drive's cache. It remains for the file systems that lack this.
  if (fcntl(descriptor, F_FULLFSYNC) == 0) return;
#endif
  // These two errors mean that the file system has no such operation, as some network mounts do not for folders.
  if (fsync(descriptor) != 0 && errno != EINVAL && errno != ENOTSUP) fail_system("sync", name);
}

std::vector<FolderEntry> entries_in_folder(const Descriptor& folder, const std::string& name) {
  Descriptor copy(fcntl(folder.get(), F_DUPFD_CLOEXEC, 0));
  const auto close_stream = [](DIR* stream) { closedir(stream); };
  const std::unique_ptr<DIR, decltype(close_stream)> stream(copy ? fdopendir(copy.get()) : nullptr);
  if (!stream) fail_system("list", name);
  copy.release();  // The stream owns it now.

  std::vector<FolderEntry> entries;
  while (true) {
    errno = 0;
    const dirent* entry = readdir(stream.get());  // NOLINT(concurrency-mt-unsafe): no other thread has this stream.
    if (entry == nullptr) break;
    const std::string_view found = entry->d_name;
    if (found != "." && found != "..") entries.push_back({std::string(found), entry->d_type == DT_DIR});
  }
  if (errno != 0) fail_system("list", name);
  return entries;
}

std::optional<std::string> follow_link(int base, const std::string& path) {
  std::string target(PATH_MAX, '\0');
  const ssize_t size = readlinkat(base, path.c_str(), target.data(), target.size());
  if (size < 0) return std::nullopt;
  target.resize(size);
  return target.starts_with('/') ? target : join_path(parent_folder(path), target);
}

void copy_file_access(int base, const std::string& from, int to) {
  struct stat model{};
  if (fstatat(base, from.c_str(), &model, 0) != 0) return;
  constexpr auto kSameOwner = static_cast<uid_t>(-1);
  const bool has_group = fchown(to, model.st_uid, model.st_gid) == 0 || fchown(to, kSameOwner, model.st_gid) == 0;
  mode_t mode = model.st_mode & (S_ISDIR(model.st_mode) ? 07777 : 0777);
  if (!has_group) {
    // The group's bits now apply to another group, which must get no more than everyone does: 0664 becomes 0644.
    const mode_t everyones_as_groups = (mode & S_IRWXO) << 3;
    mode &= ~S_IRWXG | everyones_as_groups;
  }
  copy_access_control_list(base, from, to);
  fchmod(to, mode);
}

}  // namespace tailrace
