// Turning signals into a request to stop.
#pragma once

#include <csignal>
#include <initializer_list>
#include <stop_token>
#include <utility>
#include <vector>

namespace tailrace::cli {

/// While it lives, these signals request a stop, so that work unwinds and removes its drafts.
///
/// A handler that was there before, such as Python's, is still called. A signal that would have ended the process does
/// so when the guard is destroyed, and one that was ignored stays ignored. Guards may nest, on one thread.
class InterruptGuard {
 public:
  InterruptGuard(std::stop_source stop, std::initializer_list<int> signals);
  InterruptGuard(const InterruptGuard&) = delete;
  InterruptGuard& operator=(const InterruptGuard&) = delete;
  ~InterruptGuard();

 private:
  static void handle(int signal, siginfo_t* info, void* context);

  std::stop_source stop_;
  InterruptGuard* outer_;
  std::vector<std::pair<int, struct sigaction>> replaced_;
  volatile std::sig_atomic_t deferred_ = 0;
};

}  // namespace tailrace::cli
