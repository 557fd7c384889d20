#include "support/memory_file_system.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <set>
#include <thread>
#include <utility>

#include "base/error.h"
#include "storage/paths.h"

namespace tailrace::testing {

struct MemoryStorage::State {
  struct File {
    std::string bytes;
    uint64_t version = 0;
  };

  /// Records an operation and shows it to the hook.
  void announce(const StorageOperation& operation) {
    std::unique_lock lock(mutex);
    operations.push_back(operation);
    const auto current_hook = hook;
    lock.unlock();
    if (current_hook) current_hook(operation);
  }

  /// As announce(), then waits for the latency, and returns with the state locked.
  std::unique_lock<std::mutex> begin(const StorageOperation& operation) {
    announce(operation);
    std::this_thread::sleep_for(latency.load());
    return std::unique_lock(mutex);
  }

  // These need the state to be locked.
  void store(const std::string& path, std::string bytes) { files[path] = {std::move(bytes), ++versions}; }
  bool has_folder(std::string_view folder) const {
    return folder.empty() || folder == "/" || folders.contains(std::string(folder));
  }
  static FileInfo describe(const std::string& path, const File& file) {
    return {.path = path, .size = file.bytes.size(), .version = std::to_string(file.version)};
  }

  std::mutex mutex;
  std::map<std::string, File> files;
  std::set<std::string> folders;
  std::set<std::string> locked;
  uint64_t versions = 0;

  std::atomic<std::chrono::microseconds> latency{};
  std::function<void(const StorageOperation&)> hook;
  std::vector<StorageOperation> operations;

  struct OpenRead {
    std::chrono::steady_clock::time_point due;
    size_t ranges = 0;
    std::function<void()> finish;
  };
  std::deque<OpenRead> queue;
  std::condition_variable queue_changed;
  bool has_finisher = false;
  bool is_held = false;
  size_t open_reads = 0;
  size_t most_open_reads = 0;
};

namespace {

using Storage = std::shared_ptr<MemoryStorage::State>;

/// Finishes open reads as they fall due, and returns when there are none.
void finish_reads(const Storage& state) {
  std::unique_lock lock(state->mutex);
  while (!state->queue.empty()) {
    state->queue_changed.wait(lock, [&] { return !state->is_held; });
    MemoryStorage::State::OpenRead read = std::move(state->queue.front());
    state->queue.pop_front();
    lock.unlock();
    std::this_thread::sleep_until(read.due);
    lock.lock();
    state->open_reads -= read.ranges;
    lock.unlock();
    std::exchange(read.finish, nullptr)();
    lock.lock();
  }
  state->has_finisher = false;
  state->queue_changed.notify_all();
}

class StoredSource final : public Source {
 public:
  StoredSource(Storage state, FileInfo file, Coalescing coalescing)
      : state_(std::move(state)), file_(std::move(file)), coalescing_(coalescing) {}

  uint64_t size() const override { return file_.size; }
  Coalescing coalescing() const override { return coalescing_; }

  void read(std::span<const Range> ranges) const override {
    announce(ranges);
    std::this_thread::sleep_for(state_->latency.load());
    copy(ranges);
  }

  void start_read(std::span<const Range> ranges, Done done) const override {
    if (coalescing_.max_open_requests == 0) return Source::start_read(ranges, std::move(done));
    std::exception_ptr refusal;
    try {
      announce(ranges);
    } catch (...) {
      refusal = std::current_exception();
    }
    auto finish = [this, refusal, ranges = std::vector(ranges.begin(), ranges.end()), done = std::move(done)] {
      std::exception_ptr failure = refusal;
      try {
        if (!failure) copy(ranges);
      } catch (...) {
        failure = std::current_exception();
      }
      done(failure);
    };
    const std::lock_guard lock(state_->mutex);
    state_->queue.push_back(
        {std::chrono::steady_clock::now() + state_->latency.load(), ranges.size(), std::move(finish)});
    state_->open_reads += ranges.size();
    state_->most_open_reads = std::max(state_->most_open_reads, state_->open_reads);
    if (!std::exchange(state_->has_finisher, true)) std::thread(finish_reads, state_).detach();
  }

 private:
  void announce(std::span<const Range> ranges) const {
    for (const Range& range : ranges) state_->announce({"read", file_.path, range.offset, range.destination.size()});
  }

  void copy(std::span<const Range> ranges) const {
    const std::lock_guard lock(state_->mutex);
    const auto found = state_->files.find(file_.path);
    if (found == state_->files.end() || MemoryStorage::State::describe(file_.path, found->second) != file_) {
      fail(ErrorCode::kIo, "{} has changed or gone since it was opened", file_.path);
    }
    for (const Range& range : ranges) {
      found->second.bytes.copy(reinterpret_cast<char*>(range.destination.data()), range.destination.size(),
                               range.offset);
    }
  }

  Storage state_;
  FileInfo file_;
  Coalescing coalescing_;
};

class StoredDraft final : public NewFile {
 public:
  StoredDraft(Storage state, std::string path) : state_(std::move(state)), path_(std::move(path)) {}

  void write(ByteSpan bytes) override {
    const auto lock = state_->begin({"write", path_, 0, bytes.size()});
    bytes_.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  }

  void commit() override {
    const auto lock = state_->begin({"commit", path_});
    state_->store(path_, std::move(bytes_));
  }

 private:
  Storage state_;
  std::string path_;
  std::string bytes_;
};

/// What a store and a disk have in common.
template <class Interface>
class InMemory : public Interface {
 public:
  InMemory(Storage state, Source::Coalescing coalescing) : state_(std::move(state)), coalescing_(coalescing) {}

  std::shared_ptr<const Source> open(const FileInfo& file) const override {
    return std::make_shared<StoredSource>(state_, file, coalescing_);
  }

  void remove(const std::string& path) override {
    const auto lock = state_->begin({"remove", path});
    state_->files.erase(path);
  }

 protected:
  MemoryStorage::State& state() const { return *state_; }
  const Storage& shared_state() const { return state_; }

  std::optional<FileInfo> file_at(const std::string& path) const {
    const auto found = state_->files.find(path);
    if (found == state_->files.end()) return std::nullopt;
    return MemoryStorage::State::describe(path, found->second);
  }

  std::vector<FileInfo> files_below(const std::string& folder) const {
    const std::string prefix = join_path(folder, "");
    std::vector<FileInfo> found;
    for (auto file = state_->files.lower_bound(prefix); file != state_->files.end(); ++file) {
      if (!file->first.starts_with(prefix)) break;
      found.push_back(MemoryStorage::State::describe(file->first, file->second));
    }
    return found;
  }

 private:
  Storage state_;
  Source::Coalescing coalescing_;
};

class MemoryStore final : public InMemory<FileSystem> {
 public:
  using InMemory::InMemory;

  std::optional<FileInfo> info(const std::string& path) const override {
    const auto lock = state().begin({"info", path});
    return file_at(path);
  }

  std::vector<FileInfo> list(const std::string& folder) const override {
    const auto lock = state().begin({"list", folder});
    std::vector<FileInfo> found;
    for (FileInfo& file : files_below(folder)) {
      const size_t slash = file.path.find('/', join_path(folder, "").size());
      if (slash != std::string::npos) file = {.path = file.path.substr(0, slash), .is_folder = true};
      if (found.empty() || found.back() != file) found.push_back(std::move(file));
    }
    return found;
  }

  std::optional<std::vector<FileInfo>> list_recursively(const std::string& folder) const override {
    const auto lock = state().begin({"list_recursively", folder});
    return files_below(folder);
  }

  std::unique_ptr<NewFile> create(const std::string& path) override {
    const auto lock = state().begin({"create", path});
    return std::make_unique<StoredDraft>(shared_state(), path);
  }
};

class MemoryDisk final : public InMemory<Disk> {
 public:
  using InMemory::InMemory;

  std::optional<FileInfo> info(const std::string& path) const override {
    const auto lock = state().begin({"info", path});
    return state().has_folder(path) ? FileInfo{.path = path, .is_folder = true} : file_at(path);
  }

  Kind kind(const std::string& path) const override {
    const auto lock = state().begin({"kind", path});
    if (state().has_folder(without_final_slash(path))) return Kind::kFolder;
    return file_at(path) ? Kind::kFile : Kind::kAbsent;
  }

  std::string resolve(const std::string& path) const override { return std::string(without_final_slash(path)); }

  std::vector<FileInfo> list(const std::string& folder) const override {
    const auto lock = state().begin({"list", folder});
    return entries_in(folder);
  }

  std::vector<std::string> children(const std::string& folder) const override {
    const auto lock = state().begin({"children", folder});
    std::vector<std::string> names;
    for (const FileInfo& entry : entries_in(folder)) names.emplace_back(last_name(entry.path));
    return names;
  }

  std::unique_ptr<NewFile> create(const std::string& path) override {
    const auto lock = state().begin({"create", path});
    check_place_for_file(path);
    return std::make_unique<StoredDraft>(shared_state(), path);
  }

  void make_folders(const std::string& folder) override {
    if (const std::string above(parent_folder(folder)); !above.empty() && above != folder) make_folders(above);
    make_folder(folder);
  }

  bool make_folder(const std::string& folder) override {
    const auto lock = state().begin({"make_folder", folder});
    if (state().has_folder(folder)) return false;
    if (file_at(folder) || !state().has_folder(parent_folder(folder))) {
      fail(ErrorCode::kIo, "cannot create the folder {}", folder);
    }
    return state().folders.insert(folder).second;
  }

  bool remove_folder(const std::string& folder) override {
    const auto lock = state().begin({"remove_folder", folder});
    return entries_in(folder).empty() && state().folders.erase(folder) > 0;
  }

  void append(const std::string& path, ByteSpan bytes) override {
    const auto lock = state().begin({"append", path, 0, bytes.size()});
    check_place_for_file(path);
    MemoryStorage::State::File& file = state().files[path];
    file.bytes.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    file.version = ++state().versions;
  }

  void sync(std::span<const std::string> paths) override {
    for (const std::string& path : paths) {
      const auto lock = state().begin({"sync", path});
      if (!state().has_folder(path)) existing(path);
    }
  }

  /// Only of files. The operation's path is `to`, here and below.
  void rename(const std::string& from, const std::string& to) override {
    const auto lock = state().begin({"rename", to});
    check_place_for_file(to);
    const MemoryStorage::State::File moved = existing(from);
    state().files.erase(from);
    state().files[to] = moved;
  }

  bool link(const std::string& from, const std::string& to) override {
    const auto lock = state().begin({"link", to});
    check_place_for_file(to);
    if (!state().files.emplace(to, existing(from)).second) fail(ErrorCode::kIo, "{} exists", to);
    return true;
  }

  void copy_access(const std::string& /*from*/, const std::string& to) override {
    const auto lock = state().begin({"copy_access", to});
  }

  FolderLock try_lock(const std::string& folder) override {
    const auto lock = state().begin({"try_lock", folder});
    if (!state().has_folder(folder) || !state().locked.insert(folder).second) return nullptr;
    return {&state(), [storage = shared_state(), folder](const void*) {
              const std::lock_guard unlocking(storage->mutex);
              storage->locked.erase(folder);
            }};
  }

 private:
  std::vector<FileInfo> entries_in(const std::string& folder) const {
    std::vector<FileInfo> found = files_below(folder);
    for (const std::string& path : state().folders) found.push_back({.path = path, .is_folder = true});
    std::erase_if(found,
                  [&](const FileInfo& entry) { return parent_folder(entry.path) != without_final_slash(folder); });
    return found;
  }

  const MemoryStorage::State::File& existing(const std::string& path) const {
    const auto found = state().files.find(path);
    if (found == state().files.end()) fail(ErrorCode::kIo, "{} is absent", path);
    return found->second;
  }

  void check_place_for_file(const std::string& path) const {
    if (state().has_folder(path)) fail(ErrorCode::kIo, "cannot create {}: it is a folder", path);
    if (!state().has_folder(parent_folder(path))) fail(ErrorCode::kIo, "cannot create {}: it has no folder", path);
  }
};

}  // namespace

MemoryStorage::MemoryStorage() : state_(std::make_shared<State>()) {}

MemoryStorage::~MemoryStorage() {
  hold_reads(false);
  std::unique_lock lock(state_->mutex);
  state_->queue_changed.wait(lock, [&] { return !state_->has_finisher; });
  state_->hook = nullptr;
}

std::shared_ptr<FileSystem> MemoryStorage::store(Source::Coalescing coalescing) const {
  return std::make_shared<MemoryStore>(state_, coalescing);
}

std::shared_ptr<Disk> MemoryStorage::disk() const { return std::make_shared<MemoryDisk>(state_, Source::Coalescing()); }

void MemoryStorage::put(const std::string& path, std::string bytes) {
  const std::lock_guard lock(state_->mutex);
  state_->store(path, std::move(bytes));
  for (std::string_view above = parent_folder(path); !state_->has_folder(above); above = parent_folder(above)) {
    state_->folders.emplace(above);
  }
}

std::map<std::string, std::string> MemoryStorage::files() const {
  const std::lock_guard lock(state_->mutex);
  std::map<std::string, std::string> contents;
  for (const auto& [path, file] : state_->files) contents.emplace(path, file.bytes);
  return contents;
}

std::vector<std::string> MemoryStorage::folders() const {
  const std::lock_guard lock(state_->mutex);
  return {state_->folders.begin(), state_->folders.end()};
}

void MemoryStorage::set_latency(std::chrono::microseconds latency) { state_->latency = latency; }

void MemoryStorage::before_each(std::function<void(const StorageOperation&)> hook) {
  const std::lock_guard lock(state_->mutex);
  state_->hook = std::move(hook);
}

void MemoryStorage::fail_after(size_t successes, size_t failures) {
  before_each(
      [successes, failures, seen = std::make_shared<std::atomic<size_t>>(0)](const StorageOperation& operation) {
        const size_t number = (*seen)++;
        if (number >= successes && number - successes < failures) {
          fail(ErrorCode::kIo, "the test failed {} of {}", operation.name, operation.path);
        }
      });
}

void MemoryStorage::hold_reads(bool is_held) {
  const std::lock_guard lock(state_->mutex);
  state_->is_held = is_held;
  state_->queue_changed.notify_all();
}

std::vector<StorageOperation> MemoryStorage::take_operations() {
  const std::lock_guard lock(state_->mutex);
  return std::exchange(state_->operations, {});
}

size_t MemoryStorage::open_reads() const {
  const std::lock_guard lock(state_->mutex);
  return state_->open_reads;
}

size_t MemoryStorage::most_open_reads() const {
  const std::lock_guard lock(state_->mutex);
  return state_->most_open_reads;
}

}  // namespace tailrace::testing
