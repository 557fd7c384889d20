#include "base/fork.h"

#include <pthread.h>

#include <memory>

namespace tailrace {
namespace {

// Written only in a new child, which has a single thread.
uint32_t forks_so_far = 0;
std::mutex renewing_mutexes;

[[maybe_unused]] const int kForkHandlerStatus = pthread_atfork(nullptr, nullptr, [] {
  ++forks_so_far;
  std::construct_at(&renewing_mutexes);
});

}  // namespace

uint32_t fork_generation() { return forks_so_far; }

void ForkSafeMutex::renew() {
  const std::lock_guard lock(renewing_mutexes);
  if (generation_ == forks_so_far) return;  // Another of the child's threads came first.
  std::construct_at(&mutex_);
  generation_.store(forks_so_far, std::memory_order_release);
}

}  // namespace tailrace
