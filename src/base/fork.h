// Telling that the process has forked, which leaves the child without its parent's other threads.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>

namespace tailrace {

/// Is greater in a forked child than in its parent. An object that waits for threads keeps the value that it started
/// them under, and neither waits nor destroys what they used once that has changed.
uint32_t fork_generation();

/// A mutex that is free in a forked child, even if a thread of the parent held it. It suits long work that publishes
/// its result in one step at the end, which the child then simply does again.
class ForkSafeMutex {
 public:
  void lock() {
    if (generation_.load(std::memory_order_acquire) != fork_generation()) renew();
    mutex_.lock();
  }
  void unlock() { mutex_.unlock(); }

 private:
  void renew();

  std::atomic<uint32_t> generation_ = fork_generation();
  std::mutex mutex_;
};

}  // namespace tailrace
