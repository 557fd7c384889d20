// Telling the user on standard error how far long work has come, and what it has passed over.
#pragma once

#include <chrono>
#include <optional>
#include <set>
#include <string>

#include "tailrace/context.h"

namespace tailrace::cli {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// Serves one command, from the opening of its input to its end.
///
/// Each warning is a line. Progress is a bar with the rate and the time left, which appears only on a terminal, and
/// only once the work has proved long.
class Reporter {
 public:
  explicit Reporter(bool wants_progress);
  Reporter(const Reporter&) = delete;
  Reporter& operator=(const Reporter&) = delete;
  ~Reporter() { end_progress(); }

  /// `context`, with its warnings and progress told here.
  Context watch(Context context);

  /// Erases the bar for good, so that the terminal is free for the command's own output.
  void end_progress();

 private:
  void warn(const std::string& message);
  void update(const Progress& progress);
  void erase_bar();

  bool shows_progress_;
  bool is_drawn_ = false;
  Stopwatch stopwatch_;
  double next_draw_ = 0.5;
  /// Opening and scanning count in different units, and each has a rate of its own.
  std::optional<Progress::Unit> unit_;
  double unit_began_ = 0;
  double last_update_ = 0;
  /// Opening and scanning may both come upon the same thing.
  std::set<std::string> told_;
};

}  // namespace tailrace::cli
