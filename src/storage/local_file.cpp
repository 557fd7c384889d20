#include "storage/local_file.h"

#include <sys/mman.h>

#include "base/error.h"
#include "storage/descriptors.h"

namespace tailrace {
namespace {

/// In nanoseconds, wrapping for absurd dates. The time of the last change of status would not do, since a rename, a new
/// link or a chmod moves that too.
int64_t time_modified(const struct stat& status) {
#ifdef __APPLE__
  const timespec& time = status.st_mtimespec;
#else
  const timespec& time = status.st_mtim;
#endif
  return static_cast<int64_t>(static_cast<uint64_t>(time.tv_sec) * 1'000'000'000 + time.tv_nsec);
}

}  // namespace

FileInfo local_file_info(std::string path, const struct stat& status) {
  if (S_ISDIR(status.st_mode)) return {.path = std::move(path), .is_folder = true};
  // The clock of files ticks only every few milliseconds, so the inode is what tells a quick replacement apart.
  return {.path = std::move(path),
          .size = static_cast<uint64_t>(status.st_size),
          .version = format("{:x}-{:x}", time_modified(status), status.st_ino)};
}

void fail_changed(const std::string& path) { fail(ErrorCode::kIo, "{} has changed or gone since it was opened", path); }

LocalFile::LocalFile(Descriptor file, const struct stat& status, std::string name)
    : file_(std::move(file)), size_(status.st_size), modified_(time_modified(status)), name_(std::move(name)) {}

void LocalFile::read(std::span<const Range> ranges) const {
  for (const Range& range : ranges) {
    if (!read_all_at(file_.get(), range.offset, range.destination, name_)) fail_changed(name_);
  }
  // A write sets the time before it moves any byte. So if the time is still the old one, so were the bytes.
  struct stat status{};
  if (fstat(file_.get(), &status) != 0) fail_system("read", name_);
  if (time_modified(status) != modified_ || static_cast<uint64_t>(status.st_size) != size_) fail_changed(name_);
}

Buffer LocalFile::map() const {
  if (size_ == 0) return {};
  void* start = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file_.get(), 0);
  if (start == MAP_FAILED) fail_system("map", name_);
  const std::shared_ptr<void> mapping(start, [size = size_](void* address) { munmap(address, size); });
  return {{static_cast<const std::byte*>(start), size_}, mapping};
}

}  // namespace tailrace
