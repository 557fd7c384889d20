#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/buffer.h"
#include "base/extent.h"
#include "tailrace/io.h"

namespace tailrace {

class PendingReads;

/// The bytes of an input: in memory, mapped, or behind a Source. Copies share them, and all of it is thread-safe.
/// Reads are checked against the size, and counted in the current Resources.
class FileBytes {
 public:
  /// `name` stands for the input in messages.
  FileBytes(Buffer memory, std::string name);
  FileBytes(std::shared_ptr<const Source> source, std::string name);

  uint64_t size() const { return size_; }
  const std::string& name() const { return name_; }

  /// Whether read() borrows, and so costs nothing.
  bool in_memory() const { return source_ == nullptr; }

  /// Whether each request is costly, so that ranges should be asked for together.
  bool is_remote() const { return coalescing_.max_gap > 0; }

  const Source::Coalescing& coalescing() const { return coalescing_; }

  /// Of a remote file: what has been asked for ahead.
  PendingReads& pending_reads() const { return *pending_reads_; }

  /// Bytes that were asked for ahead are waited for, and not read again.
  Buffer read(uint64_t offset, uint64_t length) const;
  void read_into(uint64_t offset, std::span<std::byte> destination) const;

  /// Reads extents, given in any order, in one call to the Source, merging neighbours as it asks.
  std::vector<Buffer> read(std::span<const Extent> extents) const;

 private:
  std::optional<Buffer> borrow(const Extent& extent) const;
  void read_ranges(std::span<const Source::Range> ranges) const;

  Buffer memory_;
  std::shared_ptr<const Source> source_;
  Source::Coalescing coalescing_;
  std::shared_ptr<PendingReads> pending_reads_;
  uint64_t size_;
  std::string name_;
};

}  // namespace tailrace
