#pragma once

#include <atomic>
#include <memory>

#include "base/resources.h"

namespace tailrace {

/// Address space whose pages take memory only once they are written, and go back to the system when it is destroyed.
/// It suits a large region of which little will be read, and which is kept for long: the pool's huge pages would make
/// all of that resident. Like a Vector, it has kSlackBytes after it. Thread-safe.
class SparseBytes {
 public:
  /// What is written counts as live in the current Resources. Null if the process should make no more mappings.
  static std::shared_ptr<SparseBytes> map(uint64_t size);

  SparseBytes(const SparseBytes&) = delete;
  SparseBytes& operator=(const SparseBytes&) = delete;
  ~SparseBytes();

  std::byte* data() const { return data_; }

  /// Is told of each range when it is first written.
  void count_written(uint64_t bytes);

 private:
  explicit SparseBytes(uint64_t size);

  std::shared_ptr<Resources> resources_;
  uint64_t size_;
  std::byte* data_ = nullptr;
  std::atomic<uint64_t> written_ = 0;
};

}  // namespace tailrace
