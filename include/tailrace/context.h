#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "tailrace/export.h"

namespace tailrace {

/// Supplies the memory for data: segments, decoded columns and encoded output. Must be thread-safe.
/// Buffers keep their allocator alive, and may be freed on any thread after their scan has ended.
class TAILRACE_API Allocator {
 public:
  virtual ~Allocator() = default;

  /// Returns `size` bytes aligned to 64. To refuse, return null (the query fails with kLimit) or throw.
  virtual void* allocate(std::size_t size) = 0;
  virtual void deallocate(void* data, std::size_t size) noexcept = 0;
};

/// How far long work has come.
struct Progress {
  /// Opening a table counts its files or the bytes of its text, and a scan the rows that it has passed, kept or not.
  enum class Unit { kFiles = 1, kBytes, kRows };

  Unit unit = Unit::kRows;
  std::uint64_t done = 0;
  std::optional<std::uint64_t> total;
};

/// What one query may use. The default starts no thread.
struct Context {
  /// Null means the process-wide pool.
  std::shared_ptr<Allocator> allocator;

  /// Hands a task to the host's pool. Nothing waits for a task that has not begun: the calling thread runs those, so a
  /// busy pool cannot hang a query. Without it, `threads` above 1 starts threads for the query.
  std::function<void(std::function<void()>)> submit;

  /// How many threads work at once, the calling thread included.
  unsigned threads = 1;

  /// Bounds the bytes of work in flight; 0 means no bound. A tight limit slows a query but does not fail it.
  std::uint64_t memory_limit = 0;

  /// Once a stop is requested, the query fails with kCancelled.
  std::stop_token stop;

  /// Is told of input that was passed over, such as a stray file in a folder: how much, where, and which option settles
  /// it. Like `on_progress`, it is called by one thread at a time, and what it throws ends the query.
  std::function<void(const std::string& message)> on_warning;

  std::function<void(const Progress& progress)> on_progress;
};

}  // namespace tailrace
