#include "storage/local_draft.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <ctime>
#include <optional>
#include <random>

#include "base/error.h"
#include "storage/descriptors.h"
#include "storage/paths.h"

namespace tailrace {
namespace {

// A draft is named ".tailrace-MACHINE-RANDOM.draft", and its writer holds a lock on it for as long as it lives.
constexpr std::string_view kDraftPrefix = ".tailrace-";
constexpr std::string_view kDraftSuffix = ".draft";

std::string draft_prefix_of_this_machine() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return format("{}{:08x}-", kDraftPrefix, static_cast<uint32_t>(std::hash<std::string_view>()(host.data())));
}

void clear_if_dead(const Descriptor& folder, const std::string& draft) {
  // Some network mounts keep each machine's locks to itself, so another machine's draft must also have lain untouched.
  constexpr time_t kAbandonedAfterSeconds = 86'400;
  const Descriptor file(openat(folder.get(), draft.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0 || flock(file.get(), LOCK_SH | LOCK_NB) != 0) return;
  const bool is_from_here = draft.starts_with(draft_prefix_of_this_machine());
  if (is_from_here || time(nullptr) - status.st_mtime > kAbandonedAfterSeconds) {
    unlinkat(folder.get(), draft.c_str(), 0);
  }
}

void clear_dead_drafts(const Descriptor& folder, const std::string& name) {
  // Searching a large folder at every write would make filling it take quadratic time. So one that is N times this
  // size, which is about 2,000 names, is searched at a process's first write and then at every Nth.
  constexpr uint64_t kSmallFolderBytes = 64 * kKiB;
  static std::atomic<uint64_t> writes = 0;
  struct stat status{};
  if (fstat(folder.get(), &status) != 0 || writes++ % (status.st_size / kSmallFolderBytes + 1) != 0) return;
  for (const FolderEntry& entry : entries_in_folder(folder, name)) {
    if (entry.name.starts_with(kDraftPrefix) && entry.name.ends_with(kDraftSuffix)) clear_if_dead(folder, entry.name);
  }
}

class LocalDraft final : public NewFile {
 public:
  /// `target` is where `path` leads, and is no link.
  LocalDraft(std::shared_ptr<const Descriptor> base, std::string path, std::string target)
      : base_(std::move(base)), path_(std::move(path)), target_(std::move(target)), will_replace_(target_exists()) {
    if (const Descriptor folder = open_folder()) clear_dead_drafts(folder, path_);
    while (!try_create()) {
    }
    if (will_replace_) copy_file_access(base_->get(), target_, file_.get());
  }
  LocalDraft(const LocalDraft&) = delete;
  LocalDraft& operator=(const LocalDraft&) = delete;

  ~LocalDraft() override {
    if (file_ && getpid() == process_) unlinkat(base_->get(), draft_.c_str(), 0);
  }

  void write(ByteSpan bytes) override {
    check_process();
    write_all(file_.get(), bytes, path_);
    size_ += bytes.size();
    if (will_replace_) start_writeback();
  }

  void commit() override {
    check_process();
    // Without the sync, a crash could keep the rename and not the bytes, and so lose both the old file and the new.
    const bool replaces = target_exists();
    if (replaces) sync_to_disk(file_.get(), path_);
    // A network mount may report a failed write only at a close. Closing a copy asks for that and keeps the lock.
    if (close(fcntl(file_.get(), F_DUPFD_CLOEXEC, 0)) != 0) fail_system("write", path_);
    if (renameat(base_->get(), draft_.c_str(), base_->get(), target_.c_str()) != 0) fail_system("replace", path_);
    file_ = Descriptor();
    if (!replaces) return;
    if (const Descriptor folder = open_folder()) sync_to_disk(folder.get(), path_);
  }

 private:
  bool target_exists() const {
    struct stat status{};
    return fstatat(base_->get(), target_.c_str(), &status, 0) == 0;
  }

  /// Fails for a folder that may be written to but not read, which is then neither searched nor synced.
  Descriptor open_folder() const {
    const std::string folder(parent_folder(target_));
    return Descriptor(openat(base_->get(), folder_argument(folder), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  }

  /// False if the name was taken, or if another writer cleared the draft before it was locked.
  bool try_create() {
    std::random_device random;
    const std::string name =
        format("{}{:08x}{:08x}{}", draft_prefix_of_this_machine(), random(), random(), kDraftSuffix);
    draft_ = join_path(parent_folder(target_), name);
    const mode_t mode = will_replace_ ? 0600 : 0666;  // Nobody may open it before it has the old file's mode.
    file_ = Descriptor(openat(base_->get(), draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
    if (!file_ && errno != EEXIST) fail_system("create", path_);
    if (!file_) return false;
    // Where there are no locks at all, no other writer can take one either, and so none clears the draft.
    if (flock(file_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return false;
    struct stat status{};
    return fstatat(base_->get(), draft_.c_str(), &status, 0) == 0 || errno != ENOENT;
  }

  /// Lets the disk work while the rest is encoded, so that the sync has little left to wait for.
  void start_writeback() {
#ifdef __linux__
    constexpr uint64_t kStepBytes = 4 * kMiB;
    const uint64_t end = size_ - size_ % kStepBytes;
    if (end == written_back_) return;
    sync_file_range(file_.get(), static_cast<off_t>(written_back_), static_cast<off_t>(end - written_back_),
                    SYNC_FILE_RANGE_WRITE);
    written_back_ = end;
#endif
  }

  void check_process() const {
    if (getpid() != process_)
      fail(ErrorCode::kIo, "cannot write {}: it was begun by the parent of this process", path_);
  }

  const std::shared_ptr<const Descriptor> base_;
  const std::string path_;
  const std::string target_;
  const bool will_replace_;
  const pid_t process_ = getpid();
  std::string draft_;
  Descriptor file_;  // Closed once the draft has its name.
  uint64_t size_ = 0;
  [[maybe_unused]] uint64_t written_back_ = 0;
};

/// A device, a pipe, or a descriptor of this process. What was written cannot be taken back.
class DirectFile final : public NewFile {
 public:
  DirectFile(int descriptor, const std::string& path) : file_(descriptor), path_(path) {
    if (!file_) fail_system("open", path);
  }

  void write(ByteSpan bytes) override { write_all(file_.get(), bytes, path_); }

  void commit() override {
    if (close(file_.release()) != 0) fail_system("write", path_);
  }

 private:
  Descriptor file_;
  std::string path_;
};

/// 1 for /dev/fd/1 or /proc/self/fd/1, which is where /dev/stdout leads.
std::optional<int> own_descriptor(std::string_view path) {
  const std::string_view folder = parent_folder(path);
  if (folder != "/dev/fd" && folder != "/proc/self/fd" && folder != format("/proc/{}/fd", getpid()))
    return std::nullopt;
  const std::string_view name = last_name(path);
  int number = 0;
  const auto [end, problem] = std::from_chars(name.data(), name.data() + name.size(), number);
  return problem == std::errc() && end == name.data() + name.size() ? std::optional(number) : std::nullopt;
}

}  // namespace

std::unique_ptr<NewFile> create_local_file(std::shared_ptr<const Descriptor> base, const std::string& path) {
  struct stat old{};
  const bool exists = fstatat(base->get(), path.c_str(), &old, 0) == 0;
  // This also refuses links that go round in a circle, so the loop below ends.
  if (!exists && errno != ENOENT) fail_system("create", path);

  std::string target = path;
  while (true) {
    // The shell may have opened a regular file there, and goes on writing to it after us.
    if (const std::optional<int> descriptor = own_descriptor(target)) {
      return std::make_unique<DirectFile>(fcntl(*descriptor, F_DUPFD_CLOEXEC, 0), path);
    }
    std::optional<std::string> next = follow_link(base->get(), target);
    if (!next) break;
    target = *std::move(next);
  }
  if (exists && !S_ISREG(old.st_mode)) {
    return std::make_unique<DirectFile>(openat(base->get(), path.c_str(), O_WRONLY | O_CLOEXEC), path);
  }
  return std::make_unique<LocalDraft>(std::move(base), path, std::move(target));
}

}  // namespace tailrace
