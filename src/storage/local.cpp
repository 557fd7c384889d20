#include "storage/local.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <map>

#include "base/error.h"
#include "storage/descriptors.h"
#include "storage/local_draft.h"
#include "storage/local_file.h"
#include "storage/paths.h"
#include "storage/pipes.h"

namespace tailrace {
namespace {

#ifdef O_PATH
constexpr int kOnlyToSearch = O_PATH;
#else
constexpr int kOnlyToSearch = O_RDONLY;
#endif

constexpr int kToRead = O_RDONLY | O_CLOEXEC | O_NONBLOCK;  // Opening a pipe would otherwise wait for its writer.

bool means_absent(int error) { return error == ENOENT || error == ENOTDIR || error == ENAMETOOLONG; }

bool is_same_file(const struct stat& a, const struct stat& b) { return a.st_dev == b.st_dev && a.st_ino == b.st_ino; }

/// All the tables that a thread opens from one working folder share one descriptor for it. If the folder cannot be
/// opened, the descriptor is invalid, and only absolute paths work.
std::shared_ptr<const Descriptor> open_working_folder(const std::string& folder) {
  thread_local std::weak_ptr<const Descriptor> latest;
  std::shared_ptr<const Descriptor> shared = latest.lock();
  struct stat wanted{};
  struct stat held{};
  if (!shared || stat(folder.c_str(), &wanted) != 0 || fstat(shared->get(), &held) != 0 ||
      !is_same_file(wanted, held)) {
    latest = shared = std::make_shared<Descriptor>(open(folder.c_str(), kOnlyToSearch | O_DIRECTORY | O_CLOEXEC));
  }
  return shared;
}

std::string absolute_or_empty(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::canonical(path, ignored);
}

class HeldLock {
 public:
  explicit HeldLock(Descriptor folder) : folder_(std::move(folder)) {}
  HeldLock(const HeldLock&) = delete;
  HeldLock& operator=(const HeldLock&) = delete;

  /// Closing alone would not release it while a forked child has a copy of the descriptor.
  ~HeldLock() {
    if (getpid() == process_) flock(folder_.get(), LOCK_UN);
  }

 private:
  Descriptor folder_;
  pid_t process_ = getpid();
};

class LocalDisk final : public Disk {
 public:
  explicit LocalDisk(const std::string& working_folder)
      : base_(open_working_folder(working_folder)), base_path_(absolute_or_empty(working_folder)) {}

  int base() const { return base_->get(); }

  std::optional<FileInfo> info(const std::string& path) const override {
    const std::optional<struct stat> status = status_of(path);
    return status ? std::optional(local_file_info(path, *status)) : std::nullopt;
  }

  Kind kind(const std::string& path) const override {
    const std::optional<struct stat> status = status_of(path);
    if (!status) return Kind::kAbsent;
    if (S_ISREG(status->st_mode)) return Kind::kFile;
    return S_ISDIR(status->st_mode) ? Kind::kFolder : Kind::kOther;
  }

  std::vector<FileInfo> list(const std::string& folder) const override {
    std::vector<FileInfo> found;
    const Descriptor opened = open_to_list(folder);
    if (!opened) return found;
    for (const auto& [name, is_known_folder] : entries_in_folder(opened, folder)) {
      if (is_known_folder) {
        found.push_back({.path = join_path(folder, name), .is_folder = true});
        continue;
      }
      struct stat status{};
      if (fstatat(opened.get(), name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) {
        if (errno == ENOENT) continue;  // It was removed just now.
        fail_system("list", folder);
      }
      // A link that leads nowhere is listed as a file, so that whoever opens it says what is wrong.
      struct stat target{};
      if (S_ISLNK(status.st_mode) && fstatat(opened.get(), name.c_str(), &target, 0) == 0) {
        if (S_ISDIR(target.st_mode) && is_at_or_above(target, folder)) continue;
        status = target;
      }
      found.push_back(local_file_info(join_path(folder, name), status));
      if (S_ISLNK(status.st_mode)) found.back().version.clear();
    }
    return found;
  }

  std::vector<std::string> children(const std::string& folder) const override {
    std::vector<std::string> names;
    if (const Descriptor opened = open_to_list(folder)) {
      for (FolderEntry& entry : entries_in_folder(opened, folder)) names.push_back(std::move(entry.name));
    }
    return names;
  }

  std::shared_ptr<const Source> open(const FileInfo& file) const override {
    const std::optional<OpenedFile> opened = open_if_file(file.path);
    if (!file.version.empty() && (!opened || opened->info != file)) fail_changed(file.path);
    if (opened) return opened->source;
    errno = kind(file.path) == Kind::kFolder ? EISDIR : ENOENT;
    fail_system("open", file.path);
  }

  std::optional<OpenedFile> open_if_file(const std::string& path) const override {
    Descriptor file(openat(base(), path.c_str(), kToRead));
    if (!file && means_absent(errno)) return std::nullopt;
    struct stat status{};
    if (!file || fstat(file.get(), &status) != 0) fail_system("open", path);
    if (S_ISDIR(status.st_mode)) return std::nullopt;
    if (!S_ISREG(status.st_mode)) fail(ErrorCode::kIo, "cannot read {}: it is not a regular file", path);
    return OpenedFile{local_file_info(path, status), std::make_shared<LocalFile>(std::move(file), status, path)};
  }

  std::unique_ptr<NewFile> create(const std::string& path) override { return create_local_file(base_, path); }

  void remove(const std::string& path) override {
    if (unlinkat(base(), path.c_str(), 0) != 0 && !means_absent(errno)) fail_system("remove", path);
  }

  std::string resolve(const std::string& path) const override {
    constexpr int kMostLinks = 40;  // As in Linux.
    std::string reached = path.starts_with('/') ? path : join_path(base_path_, path);
    std::string missing;  // What follows `reached`.
    int links = 0;
    while (!reached.empty()) {
      if (const std::string real = absolute_or_empty(reached); !real.empty()) {
        const std::string whole = (std::filesystem::path(real) / missing).lexically_normal();
        return std::string(without_final_slash(whole));
      }
      reached = std::string(without_final_slash(reached));
      if (std::optional<std::string> target = follow_link(base(), reached)) {
        if (++links > kMostLinks) break;
        reached = *std::move(target);
      } else {
        missing = join_path(last_name(reached), missing);
        reached = std::string(parent_folder(reached));
      }
    }
    errno = reached.empty() ? ENOENT : ELOOP;
    fail_system("resolve", path);
  }

  void make_folders(const std::string& folder) override {
    if (kind(folder) == Kind::kFolder) return;
    if (const std::string above(parent_folder(without_final_slash(folder))); !above.empty()) make_folders(above);
    make_folder(folder);
  }

  bool make_folder(const std::string& folder) override {
    if (mkdirat(base(), folder_argument(folder), 0777) == 0) return true;
    const int error = errno;
    if (kind(folder) == Kind::kFolder) return false;
    errno = error;
    fail_system("create the folder", folder);
  }

  bool remove_folder(const std::string& folder) override { return unlinkat(base(), folder.c_str(), AT_REMOVEDIR) == 0; }

  void append(const std::string& path, ByteSpan bytes) override {
    Descriptor file(openat(base(), path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
    if (!file) fail_system("create", path);
    write_all(file.get(), bytes, path);
    if (close(file.release()) != 0) fail_system("write", path);
  }

  void sync(std::span<const std::string> paths) override {
#ifdef __linux__
    // Each fsync() waits for the disk. syncfs() waits once, but also for whatever other programs have written.
    constexpr size_t kMostSeparateSyncs = 16;
    if (paths.size() > kMostSeparateSyncs) return sync_file_systems_of(paths);
#endif
    for (const std::string& path : paths) sync_to_disk(open_to_read(path, "sync").get(), path);
  }

  void rename(const std::string& from, const std::string& to) override {
    if (renameat(base(), from.c_str(), base(), to.c_str()) != 0) {
      const int error = errno;
      const std::string both = format("{} to {}", from, to);
      errno = error;
      fail_system("move", both);
    }
  }

  bool link(const std::string& from, const std::string& to) override {
    if (linkat(base(), from.c_str(), base(), to.c_str(), 0) == 0) return true;
    if (errno == EPERM || errno == ENOTSUP || errno == ENOSYS || errno == EMLINK || errno == EXDEV) return false;
    fail_system("link to", from);
  }

  void copy_access(const std::string& from, const std::string& to) override {
    copy_file_access(base(), from, open_to_read(to, "set the mode of").get());
  }

  FolderLock try_lock(const std::string& folder) override {
    Descriptor opened(openat(base(), folder_argument(folder), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (!opened && means_absent(errno)) return nullptr;
    if (!opened) fail_system("lock", folder);
    // Any other failure means that the mount has no locks. Refusing every write there would help nobody.
    if (flock(opened.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return nullptr;

    // The last holder may have removed the folder, and another writer have made a new one of that name.
    struct stat locked{};
    const std::optional<struct stat> named = status_of(folder);
    if (!named || fstat(opened.get(), &locked) != 0 || !is_same_file(*named, locked)) return nullptr;
    return std::make_shared<HeldLock>(std::move(opened));
  }

 private:
  std::optional<struct stat> status_of(const std::string& path) const {
    struct stat status{};
    if (fstatat(base(), folder_argument(path), &status, 0) == 0) return status;
    if (!means_absent(errno)) fail_system("open", path);
    return std::nullopt;
  }

  Descriptor open_to_read(const std::string& path, std::string_view action) const {
    Descriptor file(openat(base(), folder_argument(path), kToRead));
    if (!file) fail_system(action, path);
    return file;
  }

  /// Invalid if the folder is absent.
  Descriptor open_to_list(const std::string& folder) const {
    Descriptor opened(openat(base(), folder_argument(folder), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (!opened && !means_absent(errno)) fail_system("list", folder);
    return opened;
  }

  /// A link to such a folder would make the tree endless.
  bool is_at_or_above(const struct stat& target, std::string folder) const {
    while (true) {
      const std::optional<struct stat> status = status_of(folder);
      if (status && is_same_file(*status, target)) return true;
      if (folder.empty() || folder == "/") return false;
      folder = std::string(parent_folder(without_final_slash(folder)));
    }
  }

#ifdef __linux__
  void sync_file_systems_of(std::span<const std::string> paths) const {
    std::map<dev_t, const std::string*> one_of_each;
    for (const std::string& path : paths) {
      const std::optional<struct stat> status = status_of(path);
      if (!status) fail_system("sync", path);
      one_of_each.emplace(status->st_dev, &path);
    }
    for (const auto& [device, path] : one_of_each) {
      const Descriptor file = open_to_read(*path, "sync");
      if (syncfs(file.get()) != 0) fail_system("sync", *path);
    }
  }
#endif

  // A descriptor, unlike a path, works when the folder is renamed or those above it may not be searched.
  std::shared_ptr<const Descriptor> base_;
  std::string base_path_;
};

}  // namespace

std::shared_ptr<Disk> local_disk(const std::string& working_folder) {
  return std::make_shared<LocalDisk>(working_folder);
}

std::shared_ptr<FileSystem> local_file_system() { return local_disk(); }

FileBytes file_bytes(const OpenedFile& file, bool memory_map) {
  const auto* local = memory_map ? dynamic_cast<const LocalFile*>(file.source.get()) : nullptr;
  return local != nullptr ? FileBytes(local->map(), file.info.path) : FileBytes(file.source, file.info.path);
}

FileBytes open_local_file(const std::string& path, bool memory_map) {
  const FileInfo file{.path = path};
  return file_bytes({file, local_disk()->open(file)}, memory_map);
}

ReadSome open_if_pipe(const FileSystem& file_system, const std::string& path, std::stop_token stop) {
  const auto* local = dynamic_cast<const LocalDisk*>(&file_system);
  if (local == nullptr || local->kind(path) != Disk::Kind::kOther) return nullptr;
  const auto pipe = std::make_shared<Descriptor>(openat(local->base(), path.c_str(), kToRead));
  if (!*pipe) fail_system("open", path);
  return [pipe, path, stop = std::move(stop)](std::span<std::byte> destination) {
    return read_available(pipe->get(), destination, path, stop);
  };
}

}  // namespace tailrace
