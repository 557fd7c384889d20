#pragma once

#include "run/memory_budget.h"

namespace tailrace {

/// Bytes that a writer has gathered outside any task. They count against the budget, so that less work runs ahead.
class HeldBytes {
 public:
  /// `budget` must outlive it.
  explicit HeldBytes(MemoryBudget& budget) : budget_(budget) {}
  HeldBytes(const HeldBytes&) = delete;
  HeldBytes& operator=(const HeldBytes&) = delete;
  ~HeldBytes() { budget_.remove(bytes_); }

  uint64_t bytes() const { return bytes_; }

  void set(uint64_t bytes) {
    budget_.add(bytes);
    budget_.remove(bytes_);
    bytes_ = bytes;
  }

 private:
  MemoryBudget& budget_;
  uint64_t bytes_ = 0;
};

}  // namespace tailrace
