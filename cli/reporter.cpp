#include "cli/reporter.h"

#include <fmt/format.h>

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "cli/terminal.h"

namespace tailrace::cli {
namespace {

constexpr double kSecondsBetweenDraws = 0.1;
constexpr size_t kProgressBarWidth = 20;
constexpr std::string_view kEraseLine = "\r\x1b[K";

std::string amount_text(uint64_t amount, Progress::Unit unit) {
  if (unit == Progress::Unit::kBytes) return readable_bytes(amount);
  return counted(amount, unit == Progress::Unit::kFiles ? "file" : "row");
}

std::string describe(const Progress& progress, double seconds) {
  const auto done = static_cast<double>(progress.done);
  const std::string_view stage = progress.unit == Progress::Unit::kRows ? "" : "Opening ";
  const std::string rate = amount_text(static_cast<uint64_t>(done / seconds), progress.unit) + "/s";
  if (!progress.total || progress.done == 0) {
    return fmt::format("{}{}  {}  {}", stage, amount_text(progress.done, progress.unit), rate,
                       readable_seconds(seconds));
  }
  const double share = std::min(1.0, done / static_cast<double>(*progress.total));
  return fmt::format("{}▕{}▏{:3.0f}%  {}  {} left", stage, bar(share, kProgressBarWidth), share * 100, rate,
                     readable_seconds(seconds / share - seconds));
}

}  // namespace

Reporter::Reporter(bool wants_progress) : shows_progress_(wants_progress && isatty(STDERR_FILENO) != 0) {}

Context Reporter::watch(Context context) {
  context.on_warning = [this](const std::string& message) { warn(message); };
  if (shows_progress_) context.on_progress = [this](const Progress& progress) { update(progress); };
  return context;
}

void Reporter::end_progress() {
  erase_bar();
  shows_progress_ = false;
}

void Reporter::warn(const std::string& message) {
  if (!told_.insert(message).second) return;
  erase_bar();
  print_notice(fmt::format("tailrace: warning: {}\n", printable(message)));
}

void Reporter::update(const Progress& progress) {
  const double seconds = stopwatch_.seconds();
  if (std::exchange(unit_, progress.unit) != progress.unit) unit_began_ = last_update_;
  last_update_ = seconds;
  if (!shows_progress_ || seconds < next_draw_ || seconds <= unit_began_) return;
  next_draw_ = seconds + kSecondsBetweenDraws;
  is_drawn_ = true;
  // A line that reaches the last column wraps, and could not be erased.
  const size_t width = terminal_width(STDERR_FILENO) - 1;
  print_notice(fmt::format("{}{}", kEraseLine, clipped(describe(progress, seconds - unit_began_), width)));
}

void Reporter::erase_bar() {
  if (std::exchange(is_drawn_, false)) print_notice(kEraseLine);
}

}  // namespace tailrace::cli
