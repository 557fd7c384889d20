#include "dataset/stored_files.h"

#include "base/lru_cache.h"
#include "storage/local.h"

namespace tailrace {
namespace {

/// Few enough for several tables to fit a limit of 100 descriptors. Opening a file again takes a few microseconds.
constexpr uint64_t kFilesKeptOpen = 24;

/// Requests are found through the FileBytes that they were made for, so their lease keeps that alive.
class FetchedFile final : public Fetched {
 public:
  FetchedFile(std::shared_ptr<const FileBytes> bytes, Lease requests)
      : bytes_(std::move(bytes)), requests_(std::move(requests)) {}

  bool has_arrived() const override { return requests_->has_arrived(); }

 private:
  std::shared_ptr<const FileBytes> bytes_;
  Lease requests_;
};

}  // namespace

class StoredFiles::Descriptors {
 public:
  explicit Descriptors(std::shared_ptr<const FileSystem> file_system) : file_system_(std::move(file_system)) {}

  std::shared_ptr<const Source> open(size_t file, const FileInfo& info) {
    std::shared_ptr<const Source> source = open_.find(file);
    if (source) return source;
    source = file_system_->open(info);
    if (source->coalescing().max_gap == 0) open_.insert(file, source, 1);
    return source;
  }

 private:
  std::shared_ptr<const FileSystem> file_system_;
  LruCache<Source> open_{kFilesKeptOpen};
};

class StoredFiles::ReopenedSource final : public Source {
 public:
  ReopenedSource(std::shared_ptr<Descriptors> descriptors, size_t file, FileInfo info)
      : descriptors_(std::move(descriptors)), file_(file), info_(std::move(info)) {}

  uint64_t size() const override { return info_.size; }
  void read(std::span<const Range> ranges) const override { descriptors_->open(file_, info_)->read(ranges); }

 private:
  std::shared_ptr<Descriptors> descriptors_;
  size_t file_;
  FileInfo info_;
};

StoredFiles::StoredFiles(std::shared_ptr<const FileSystem> file_system, std::vector<FoundFile> files, bool memory_map)
    : files_(std::move(files)),
      memory_map_(memory_map),
      descriptors_(std::make_shared<Descriptors>(std::move(file_system))),
      being_fetched_(files_.size()) {}

FileBytes StoredFiles::bytes(size_t file) const {
  if (may_be_remote()) {
    std::unique_lock lock(mutex_);
    const std::shared_ptr<const FileBytes> fetched = being_fetched_[file].lock();
    lock.unlock();
    if (fetched) return *fetched;
  }
  const FileInfo& info = files_[file].info;
  std::shared_ptr<const Source> source = descriptors_->open(file, info);
  if (source->coalescing().max_gap > 0) return {std::move(source), info.path};
  is_local_ = true;
  if (memory_map_) {
    FileBytes mapped = file_bytes({info, std::move(source)}, /*memory_map=*/true);
    if (mapped.in_memory()) return mapped;
  }
  return {std::make_shared<ReopenedSource>(descriptors_, file, info), info.path};
}

Lease StoredFiles::fetch(size_t file, std::vector<Extent> extents, Fetcher& fetcher) const {
  if (!may_be_remote()) return nullptr;
  std::shared_ptr<const FileBytes> opened;
  try {
    opened = std::make_shared<const FileBytes>(bytes(file));
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kIo) throw;
    return nullptr;
  }
  Lease requests = fetcher.fetch(*opened, std::move(extents));
  if (!requests) return nullptr;
  const std::lock_guard lock(mutex_);
  being_fetched_[file] = opened;
  return std::make_shared<FetchedFile>(std::move(opened), std::move(requests));
}

}  // namespace tailrace
