// Showing how far long work has come.
#pragma once

#include <chrono>

#include "tailrace/context.h"

namespace tailrace::cli {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// A line on standard error, if that is a terminal, with the rate and the time left. It appears only once the work has
/// proved long, and is erased when it is destroyed.
class ProgressBar {
 public:
  explicit ProgressBar(bool wanted);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  /// `context`, with its progress shown on this bar if there is one to draw.
  Context watch(Context context);

 private:
  void update(const Progress& progress);

  bool enabled_;
  bool drawn_ = false;
  Stopwatch stopwatch_;
  double next_draw_ = 0.5;
};

}  // namespace tailrace::cli
