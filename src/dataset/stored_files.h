// The bytes of a table's files, of which there may be far more than a process can hold open.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "run/fetcher.h"
#include "storage/listing.h"

namespace tailrace {

/// Thread-safe. Files are known by their position in the list.
class StoredFiles {
 public:
  StoredFiles(std::shared_ptr<const FileSystem> file_system, std::vector<FoundFile> files, bool memory_map);

  size_t size() const { return files_.size(); }
  const FoundFile& operator[](size_t file) const { return files_[file]; }

  /// The result holds no descriptor. Only the few files that were last read have one, and any other is opened again
  /// when it is read, which throws kIo if it has changed.
  FileBytes bytes(size_t file) const;

  /// False once a file has been seen to be local. All the files of one FileSystem are taken to be alike.
  bool may_be_remote() const { return !is_local_; }

  /// Starts to fetch extents of a remote file, for a later bytes() to find. A failure is left for that to report.
  Lease fetch(size_t file, std::vector<Extent> extents, Fetcher& fetcher) const;

 private:
  class Descriptors;
  class ReopenedSource;

  std::vector<FoundFile> files_;
  bool memory_map_;
  std::shared_ptr<Descriptors> descriptors_;
  mutable std::atomic<bool> is_local_ = false;

  mutable std::mutex mutex_;
  mutable std::vector<std::weak_ptr<const FileBytes>> being_fetched_;
};

}  // namespace tailrace
