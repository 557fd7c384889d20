#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "base/fork.h"

namespace tailrace {

/// A value that the first thread to need it makes. If making it throws, the next one tries again. So does a
/// child that was forked while another thread was making it.
template <class T>
class Lazy {
 public:
  template <class Make>
  const T& get(Make&& make) const {
    if (!ready_.load(std::memory_order_acquire)) {
      const std::lock_guard lock(mutex_);
      if (!value_) value_.emplace(make());
      ready_.store(true, std::memory_order_release);
    }
    return *value_;
  }

  /// The value if it has been made, and otherwise null.
  const T* peek() const { return ready_.load(std::memory_order_acquire) ? &*value_ : nullptr; }

 private:
  mutable std::atomic<bool> ready_ = false;
  mutable ForkSafeMutex mutex_;
  mutable std::optional<T> value_;
};

}  // namespace tailrace
