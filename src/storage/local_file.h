// Reading one local file, which must not change meanwhile.
#pragma once

#include <sys/stat.h>

#include <string>

#include "base/buffer.h"
#include "base/descriptor.h"
#include "tailrace/file_system.h"

namespace tailrace {

FileInfo local_file_info(std::string path, const struct stat& status);

/// A file that another takes the place of still gives its old bytes. One that is rewritten in place gives an error.
class LocalFile final : public Source {
 public:
  /// `status` is that of `file`.
  LocalFile(Descriptor file, const struct stat& status, std::string name);

  uint64_t size() const override { return size_; }
  void read(std::span<const Range> ranges) const override;

  Buffer map() const;

 private:
  Descriptor file_;
  uint64_t size_;
  int64_t modified_;
  std::string name_;
};

[[noreturn]] void fail_changed(const std::string& path);

}  // namespace tailrace
