// The sinks that the library brings, and the buffer that outputs write through.
#pragma once

#include <string>

#include "base/buffer.h"
#include "base/descriptor.h"
#include "tailrace/io.h"

namespace tailrace {

/// Writes to a descriptor that someone else owns, such as standard output.
class DescriptorSink final : public Sink {
 public:
  DescriptorSink(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}
  void write(ByteSpan bytes) override;

 private:
  int descriptor_;
  std::string name_;
};

/// Writes a hidden draft beside `path`, which takes that name only on commit(). Destroyed before that, it removes the
/// draft and leaves an old file as it was. A device or pipe is written directly, since it cannot be replaced.
class FileSink final : public Sink {
 public:
  explicit FileSink(const std::string& path);
  FileSink(const FileSink&) = delete;
  FileSink& operator=(const FileSink&) = delete;
  ~FileSink() override;

  void write(ByteSpan bytes) override;
  void commit();

 private:
  std::string path_;
  std::string draft_;  // Empty if there is nothing to rename or remove.
  Descriptor file_;
};

class MemorySink final : public Sink {
 public:
  void write(ByteSpan bytes) override { bytes_.append(bytes); }
  Buffer finish() { return bytes_.finish(); }

 private:
  Vector<std::byte> bytes_;
};

/// Gathers small writes, passes large ones on without a copy, and knows the position. It does not flush when destroyed.
class SinkWriter {
 public:
  explicit SinkWriter(Sink& sink) : sink_(sink) {}

  void write(ByteSpan bytes);
  /// Writes zeros until the position is a multiple of `alignment`.
  void pad_to(uint64_t alignment);
  void flush();

  uint64_t position() const { return position_; }
  uint64_t pending_bytes() const { return pending_.size(); }

 private:
  Sink& sink_;
  Vector<std::byte> pending_;
  uint64_t position_ = 0;
};

}  // namespace tailrace
