#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

namespace tailrace::bench {

/// The median microseconds of `run()`, over at least 11 runs and 40 ms, and at most 1,000 runs.
/// What it returns is destroyed off the clock.
template <class Run>
double median_microseconds(Run&& run) {
  using Clock = std::chrono::steady_clock;
  std::vector<double> times;
  double total = 0;
  while (times.size() < 11 || (total < 40'000 && times.size() < 1000)) {
    const auto start = Clock::now();
    [[maybe_unused]] const auto result = run();
    times.push_back(std::chrono::duration<double, std::micro>(Clock::now() - start).count());
    total += times.back();
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace tailrace::bench
