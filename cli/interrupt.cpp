#include "cli/interrupt.h"

#include <atomic>
#include <thread>

namespace tailrace::cli {
namespace {

std::atomic<InterruptGuard*> innermost = nullptr;
// A handler may run on any thread, and a guard must outlive those that have seen it.
std::atomic<int> running_handlers = 0;

}  // namespace

InterruptGuard::InterruptGuard(std::stop_source stop, std::initializer_list<int> signals)
    : stop_(std::move(stop)), outer_(innermost) {
  for (const int signal : signals) {
    struct sigaction current = {};
    sigaction(signal, nullptr, &current);
    if (current.sa_handler != SIG_IGN && current.sa_sigaction != handle) replaced_.emplace_back(signal, current);
  }
  innermost = this;

  struct sigaction ours = {};
  ours.sa_sigaction = handle;
  ours.sa_flags = SA_SIGINFO;  // Without SA_RESTART, so that a read that waits on a pipe returns.
  for (const auto& [signal, previous] : replaced_) sigaction(signal, &ours, nullptr);
}

InterruptGuard::~InterruptGuard() {
  for (const auto& [signal, previous] : replaced_) sigaction(signal, &previous, nullptr);
  innermost = outer_;
  while (running_handlers > 0) std::this_thread::yield();
  if (deferred_ != 0) raise(deferred_);
}

void InterruptGuard::handle(int signal, siginfo_t* info, void* context) {
  ++running_handlers;
  for (InterruptGuard* guard = innermost; guard != nullptr; guard = guard->outer_) {
    // The library polls its token and registers no callback, so this only sets a flag, which a handler may do.
    guard->stop_.request_stop();
    for (const auto& [replaced, previous] : guard->replaced_) {
      if (replaced != signal) continue;
      if (previous.sa_handler == SIG_DFL) {
        guard->deferred_ = signal;
      } else if ((previous.sa_flags & SA_SIGINFO) != 0) {
        previous.sa_sigaction(signal, info, context);
      } else {
        previous.sa_handler(signal);
      }
    }
  }
  --running_handlers;
}

}  // namespace tailrace::cli
