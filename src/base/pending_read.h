// Reads of a remote file that were asked for ahead of need. run/fetcher.h makes them, and FileBytes finds them.
#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "base/buffer.h"
#include "base/extent.h"
#include "tailrace/io.h"

namespace tailrace {

/// One extent on its way into memory. Thread-safe.
class PendingRead : public std::enable_shared_from_this<PendingRead> {
 public:
  /// Reads that were asked for together. A Source that blocks gets all of them in one call.
  struct Group;

  PendingRead(std::shared_ptr<const Source> source, Extent extent, std::shared_ptr<Group> group);

  const Extent& extent() const { return extent_; }

  /// A connection carries only so many bytes a second, so a large extent is cut into several requests.
  uint64_t request_count() const;

  /// Hands the requests to a Source that does not block. `on_end` is called once they have ended, well or badly.
  void start(const std::function<void()>& on_end);

  /// Waits for `part`, which lies within the extent, and starts the read if nobody has. The result keeps this read
  /// alive. Throws what the Source threw, or kCancelled once the current Resources are stopped.
  Buffer wait_for(const Extent& part);

  /// Whether it has ended, well or badly.
  bool is_done() const;

  /// Whether a later reader can expect bytes from it. A forked child cannot, if the parent's threads were to bring
  /// them.
  bool is_usable() const;

 private:
  enum class Stage { kWaiting, kStarted, kDone };

  /// Allocates the bytes and describes their requests, unless the read has been started.
  bool claim(std::vector<Source::Range>& ranges);
  void read_group();
  void finish(std::exception_ptr failure);

  const std::shared_ptr<const Source> source_;
  const Extent extent_;
  const std::shared_ptr<Group> group_;
  const int process_;

  mutable std::mutex mutex_;
  std::condition_variable done_;
  Stage stage_ = Stage::kWaiting;
  std::shared_ptr<std::byte> bytes_;
  std::exception_ptr failure_;
};

/// The reads of one Source that something still holds. Thread-safe.
class PendingReads {
 public:
  explicit PendingReads(std::shared_ptr<const Source> source) : source_(std::move(source)) {}

  /// A read that has all of `extent`, or null.
  std::shared_ptr<PendingRead> find(const Extent& extent) const;

  /// Makes one group of reads, none of which is started.
  std::vector<std::shared_ptr<PendingRead>> add(std::span<const Extent> extents);

 private:
  std::shared_ptr<const Source> source_;
  mutable std::mutex mutex_;
  std::multimap<uint64_t, std::weak_ptr<PendingRead>> by_offset_;
  uint64_t longest_ = 0;  // Bounds how far before an extent a read that has it can start.
  size_t sweep_at_ = 0;
};

}  // namespace tailrace
