#include "file_system.h"

#include <mutex>
#include <set>

#include "duckdb/common/file_system.hpp"

namespace tailrace::duck {
namespace {

using duckdb::FileFlags;
using WeakClient = duckdb::weak_ptr<ClientContext>;
using FileHandlePtr = duckdb::unique_ptr<duckdb::FileHandle>;

/// The client, while it is still waiting for an answer.
duckdb::shared_ptr<ClientContext> waiting_client(const WeakClient& weak_client) {
  duckdb::shared_ptr<ClientContext> client = weak_client.lock();
  if (!client || client->IsInterrupted()) throw duckdb::InterruptException();
  return client;
}

FileHandlePtr open_for_reading(ClientContext& client, const std::string& path,
                               const duckdb::FileOpenFlags& flags = {}) {
  return duckdb::FileSystem::GetFileSystem(client).OpenFile(path, flags | FileFlags::FILE_FLAGS_READ);
}

FileInfo local_info(const std::string& path, const duckdb::FileMetadata& found) {
  const idx_t inode = found.file_id.IsValid() ? found.file_id.GetIndex() : 0;
  return {.path = path,
          .size = static_cast<uint64_t>(found.file_size),
          .version = std::to_string(inode) + "-" + std::to_string(found.last_modification_time.value),
          .is_folder = found.file_type == duckdb::FileType::FILE_TYPE_DIR};
}

[[noreturn]] void fail_changed(const FileInfo& file) {
  throw Error(ErrorCode::kIo, file.path + " has changed since the query began");
}

class LocalSource final : public Source {
 public:
  LocalSource(ClientContext& client, const FileInfo& file)
      : client_(client.shared_from_this()),
        handle_(open_for_reading(client, file.path, FileFlags::FILE_FLAGS_PARALLEL_ACCESS)),
        size_(file.size) {
    if (local_info(file.path, handle_->Stats()) != file) fail_changed(file);
  }

  uint64_t size() const override { return size_; }

  void read(std::span<const Range> ranges) const override {
    const auto client = waiting_client(client_);
    for (const Range& range : ranges) {
      handle_->Read(*client, range.destination.data(), range.destination.size(), range.offset);
    }
  }

 private:
  WeakClient client_;
  FileHandlePtr handle_;
  uint64_t size_;
};

/// Not every store's handles can be read by two threads, so each request that is under way has one of its own.
class StoreSource final : public Source {
 public:
  /// `handle` may be null.
  StoreSource(ClientContext& client, FileInfo file, FileHandlePtr handle)
      : database_(client.db), client_(client.shared_from_this()), file_(std::move(file)) {
    if (handle) idle_.push_back(std::move(handle));
  }

  uint64_t size() const override { return file_.size; }

  Coalescing coalescing() const override {
    return {.max_gap = 512 << 10, .max_bytes = 8 << 20, .max_open_requests = 32};
  }

  void read(std::span<const Range> ranges) const override {
    FileHandlePtr handle = take_handle();
    for (const Range& range : ranges) handle->Read(range.destination.data(), range.destination.size(), range.offset);
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(handle));
  }

 private:
  FileHandlePtr take_handle() const {
    const auto client = waiting_client(client_);
    if (const std::lock_guard lock(mutex_); !idle_.empty()) {
      FileHandlePtr handle = std::move(idle_.back());
      idle_.pop_back();
      return handle;
    }
    FileHandlePtr handle = open_for_reading(*client, file_.path);
    if (handle->GetFileSize() != file_.size) fail_changed(file_);
    return handle;
  }

  duckdb::shared_ptr<duckdb::DatabaseInstance> database_;  // Owns the file system that the handles refer to.
  WeakClient client_;
  FileInfo file_;
  mutable std::mutex mutex_;
  mutable std::vector<FileHandlePtr> idle_;
};

/// "bucket/key" for "s3://bucket/key". Stores differ in how many slashes they put after the scheme.
std::string_view without_scheme(std::string_view url) {
  const size_t colon = url.find("://");
  if (colon != std::string_view::npos) url.remove_prefix(std::min(url.size(), url.find_first_not_of('/', colon + 1)));
  return url;
}

class ClientFileSystem final : public FileSystem {
 public:
  explicit ClientFileSystem(ClientContext& client) : client_(client.shared_from_this()) {}

  std::optional<FileInfo> info(const std::string& path) const override {
    if (is_in_store(path)) {
      const std::optional<OpenedFile> file = open_if_file(path);
      return file ? std::optional(file->info) : std::nullopt;
    }
    const auto client = waiting_client(client_);
    duckdb::FileSystem& files = duckdb::FileSystem::GetFileSystem(*client);
    try {
      const auto found = files.GetStatsIfExists(path);
      return found ? std::optional(local_info(path, *found)) : std::nullopt;
    } catch (const duckdb::PermissionException&) {
      // One of allowed_directories may be asked about only as a directory.
      if (!files.DirectoryExists(path)) throw;
      return FileInfo{.path = path, .is_folder = true};
    }
  }

  std::vector<FileInfo> list(const std::string& folder) const override {
    return with_listing_errors([&] { return is_in_store(folder) ? list_in_store(folder) : list_on_disk(folder); });
  }

  std::optional<std::vector<FileInfo>> list_recursively(const std::string& folder) const override {
    if (!is_in_store(folder)) return std::nullopt;
    return with_listing_errors([&] { return files_below(folder); });
  }

  std::shared_ptr<const Source> open(const FileInfo& file) const override {
    const auto client = waiting_client(client_);
    if (is_in_store(file.path)) return std::make_shared<StoreSource>(*client, file, nullptr);
    return std::make_shared<LocalSource>(*client, file);
  }

  std::optional<OpenedFile> open_if_file(const std::string& path) const override {
    if (!is_in_store(path)) return FileSystem::open_if_file(path);
    const auto client = waiting_client(client_);
    FileHandlePtr handle = open_for_reading(*client, path, FileFlags::FILE_FLAGS_NULL_IF_NOT_EXISTS);
    if (!handle) return std::nullopt;
    const FileInfo file{.path = path, .size = handle->GetFileSize()};
    return OpenedFile{file, std::make_shared<StoreSource>(*client, file, std::move(handle))};
  }

 private:
  /// The library also looks into folders that the user did not name, and does without those that it may not list.
  template <class List>
  static std::vector<FileInfo> with_listing_errors(const List& list) {
    try {
      return list();
    } catch (const duckdb::Exception& exception) {
      const duckdb::ErrorData error(exception);
      if (error.Type() == duckdb::ExceptionType::INTERRUPT) throw;
      throw Error(ErrorCode::kIo, error.RawMessage());
    }
  }

  std::vector<FileInfo> list_on_disk(const std::string& folder) const {
    const auto client = waiting_client(client_);
    duckdb::FileSystem& files = duckdb::FileSystem::GetFileSystem(*client);
    const std::string place = folder.empty() ? "." : folder;
    const std::string prefix = folder.empty() || folder.ends_with('/') ? folder : folder + "/";
    std::vector<FileInfo> children;
    const bool is_listed = files.ListFiles(place, [&](const std::string& name, bool) {
      if (std::optional<FileInfo> child = info(prefix + name)) children.push_back(*std::move(child));
    });
    if (!is_listed && files.DirectoryExists(place)) throw Error(ErrorCode::kIo, "cannot list " + place);
    return children;
  }

  std::vector<FileInfo> list_in_store(const std::string& folder) const {
    std::vector<FileInfo> children;
    std::set<std::string> folders;
    for (FileInfo& file : files_below(folder)) {
      const size_t slash = file.path.find('/', folder.size() + 1);
      if (slash == std::string::npos) {
        children.push_back(std::move(file));
      } else if (const auto [inner, is_new] = folders.insert(file.path.substr(0, slash)); is_new) {
        children.push_back({.path = *inner, .is_folder = true});
      }
    }
    return children;
  }

  /// A glob is the one way of listing that all of DuckDB's stores have.
  std::vector<FileInfo> files_below(const std::string& folder) const {
    if (duckdb::FileSystem::HasGlob(folder)) return {};
    const auto client = waiting_client(client_);
    duckdb::FileSystem& store = duckdb::FileSystem::GetFileSystem(*client);
    const std::string prefix = std::string(without_scheme(folder)) + "/";
    std::vector<FileInfo> files;
    for (const auto& found : store.GlobFiles(folder + "/**", duckdb::FileGlobOptions::ALLOW_EMPTY)) {
      const std::string_view key = without_scheme(found.path);
      if (!key.starts_with(prefix) || key.ends_with('/')) continue;
      const std::string path = folder + "/" + std::string(key.substr(prefix.size()));
      if (idx_t size = 0; found.extended_info && found.extended_info->TryGetOption("file_size", size)) {
        files.push_back({.path = path, .size = size});
      } else if (std::optional<FileInfo> file = info(path)) {
        files.push_back(*std::move(file));
      }
    }
    return files;
  }

  WeakClient client_;
};

}  // namespace

bool is_in_store(const std::string& path) {
  return path.find("://") != std::string::npos && !path.starts_with("file:");
}

std::shared_ptr<FileSystem> client_file_system(ClientContext& client) {
  return std::make_shared<ClientFileSystem>(client);
}

}  // namespace tailrace::duck
