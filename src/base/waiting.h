#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <stop_token>

#include "tailrace/error.h"

namespace tailrace {

/// Waits until `is_ready()`, or throws kCancelled once `stop` is requested.
///
/// It polls the token. A signal handler may request the stop, and a callback that it ran could wait for a lock which
/// the interrupted thread holds.
template <class IsReady>
void wait_unless_stopped(std::condition_variable& changed, std::unique_lock<std::mutex>& lock,
                         const std::stop_token& stop, const IsReady& is_ready) {
  constexpr std::chrono::milliseconds kPollInterval(20);
  while (!changed.wait_for(lock, kPollInterval, is_ready)) {
    if (stop.stop_requested()) throw Error(ErrorCode::kCancelled, "the query was cancelled");
  }
}

}  // namespace tailrace
