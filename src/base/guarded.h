#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "base/fork.h"

namespace tailrace {

/// A value behind a mutex, which a forked child can go on using. If another thread held the lock at the fork, the value
/// may be half changed. The child then leaks it and starts with a new one, so this suits only what can be made again.
template <class T>
class Guarded {
 public:
  /// Holds the lock.
  class Access {
   public:
    explicit Access(Guarded& guarded) : guarded_(guarded), lock_(guarded.mutex_) {
      if (guarded.is_locked_.exchange(true)) std::construct_at(&guarded.value_);
    }
    ~Access() { guarded_.is_locked_.store(false, std::memory_order_release); }

    T* operator->() const { return &guarded_.value_; }

   private:
    Guarded& guarded_;
    std::lock_guard<ForkSafeMutex> lock_;
  };

  ~Guarded() {
    if (is_locked_) std::construct_at(&value_);
  }

  Access lock() { return Access(*this); }

 private:
  ForkSafeMutex mutex_;
  std::atomic<bool> is_locked_ = false;  // Unlike the mutex, it stays set in a child.
  T value_;
};

}  // namespace tailrace
