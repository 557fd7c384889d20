// A sink in memory, and the buffer that outputs write through.
#pragma once

#include "base/buffer.h"
#include "tailrace/io.h"

namespace tailrace {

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
