#pragma once

#include <atomic>
#include <span>
#include <string>

#include "base/descriptor.h"
#include "base/file_bytes.h"

namespace tailrace {

/// A local file without a name, so that not even a killed process leaves it behind. Thread-safe.
class TemporaryFile {
 public:
  /// An empty `folder` means the one that TMPDIR names.
  explicit TemporaryFile(const std::string& folder = "");

  /// Returns the offset at which the bytes now lie.
  uint64_t append(ByteSpan bytes);
  void read(uint64_t offset, std::span<std::byte> destination) const;

  /// All that was appended, with `name` to stand for it in messages.
  FileBytes finish(std::string name) &&;

 private:
  std::string description_;
  Descriptor file_;
  std::atomic<uint64_t> size_ = 0;
};

}  // namespace tailrace
