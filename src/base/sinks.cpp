#include "base/sinks.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <filesystem>

#include "base/error.h"

namespace tailrace {
namespace {

constexpr size_t kGatheredBytes = 64 * kKiB;

void write_all(int descriptor, ByteSpan bytes, const std::string& name) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor, bytes.data(), bytes.size());
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail_system("write", name);
    bytes = bytes.subspan(count);
  }
}

}  // namespace

void DescriptorSink::write(ByteSpan bytes) { write_all(descriptor_, bytes, name_); }

FileSink::FileSink(const std::string& path) : path_(path) {
  struct stat old{};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    file_ = Descriptor(open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (!file_) fail_system("open", path);
    return;
  }
  if (exists) {  // A link stays a link, and its target is replaced.
    std::error_code error;
    path_ = std::filesystem::canonical(path, error);
    if (error) fail(ErrorCode::kIo, "cannot resolve {}: {}", path, error.message());
  }
  static std::atomic<uint64_t> drafts = 0;
  const std::string folder = path_.substr(0, path_.rfind('/') + 1);
  while (!file_) {
    draft_ = format("{}.tailrace-{}-{}.draft", folder, getpid(), drafts++);
    file_ = Descriptor(open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (!file_ && errno != EEXIST) fail_system("create", path);
  }
  if (exists) fchmod(file_.get(), old.st_mode & 0777);
}

FileSink::~FileSink() {
  if (!draft_.empty()) unlink(draft_.c_str());
}

void FileSink::write(ByteSpan bytes) { write_all(file_.get(), bytes, path_); }

void FileSink::commit() {
  if (close(file_.release()) != 0) fail_system("write", path_);
  if (!draft_.empty() && std::rename(draft_.c_str(), path_.c_str()) != 0) fail_system("replace", path_);
  draft_.clear();
}

void SinkWriter::write(ByteSpan bytes) {
  position_ += bytes.size();
  if (pending_.size() + bytes.size() > kGatheredBytes) flush();
  if (bytes.size() >= kGatheredBytes / 2) {
    flush();
    sink_.write(bytes);
  } else {
    pending_.append(bytes);
  }
}

void SinkWriter::pad_to(uint64_t alignment) {
  const uint64_t count = round_up(position_, alignment) - position_;
  std::fill_n(pending_.extend(count), count, std::byte{0});
  position_ += count;
}

void SinkWriter::flush() {
  if (!pending_.empty()) sink_.write(pending_.bytes());
  pending_.clear();
}

}  // namespace tailrace
