#pragma once

#include <algorithm>

namespace tailrace::duck {

/// Decides when to try again at something that may not pay: after each failure in a row, it waits twice as long.
class Backoff {
 public:
  /// Called once for each chance.
  bool should_try() {
    if (to_skip_ == 0) return true;
    --to_skip_;
    return false;
  }

  void record(bool has_paid) {
    pause_ = has_paid ? 0 : std::clamp(2 * pause_, kShortestPause, kLongestPause);
    to_skip_ = pause_;
  }

 private:
  static constexpr unsigned kShortestPause = 2;
  static constexpr unsigned kLongestPause = 64;

  unsigned pause_ = 0;
  unsigned to_skip_ = 0;
};

}  // namespace tailrace::duck
