// File systems in memory, which record every operation, and delay or fail it on demand.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "storage/disk.h"

namespace tailrace::testing {

struct StorageOperation {
  /// The method's name, such as "list", "read", "write", "commit" or "rename". Each range is one "read".
  std::string name;
  std::string path;
  uint64_t offset = 0;  ///< Of a read.
  uint64_t length = 0;  ///< Of a read, a write or an append.
};

/// Files in memory, and the test's controls. Thread-safe. A read of a file that was replaced says that it has changed.
class MemoryStorage {
 public:
  MemoryStorage();
  MemoryStorage(const MemoryStorage&) = delete;
  MemoryStorage& operator=(const MemoryStorage&) = delete;
  /// Waits for the reads that are open.
  ~MemoryStorage();

  /// As an object store: it has no folders, and its files are remote. With `max_open_requests`, start_read() returns at
  /// once, and another thread finishes the read.
  std::shared_ptr<FileSystem> store(Source::Coalescing coalescing = {.max_gap = 32 << 10,
                                                                     .max_open_requests = 100}) const;

  /// As a disk, where a file needs its folder. It has no owners or links.
  std::shared_ptr<Disk> disk() const;

  // These are neither recorded, delayed nor failed.
  void put(const std::string& path, std::string bytes);  ///< Makes the folders above it too.
  std::map<std::string, std::string> files() const;
  std::vector<std::string> folders() const;

  /// Each operation takes this long. Reads that do not block wait side by side.
  void set_latency(std::chrono::microseconds latency);

  /// Is called before each operation, on the thread that asks for it. What it throws fails the operation.
  void before_each(std::function<void(const StorageOperation&)> hook);

  /// After `successes` more operations, the next `failures` throw kIo. Replaces the hook of before_each().
  void fail_after(size_t successes, size_t failures = 1);

  /// While held, reads that do not block stay open.
  void hold_reads(bool is_held);

  /// The operations since the last call.
  std::vector<StorageOperation> take_operations();
  size_t open_reads() const;
  size_t most_open_reads() const;

  struct State;

 private:
  std::shared_ptr<State> state_;
};

}  // namespace tailrace::testing
