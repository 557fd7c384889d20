#include "cli/progress.h"

#include <unistd.h>

#include <algorithm>

#include "base/format.h"
#include "cli/terminal.h"

namespace tailrace::cli {
namespace {

constexpr double kSecondsBetweenDraws = 0.1;
constexpr size_t kProgressBarWidth = 20;
constexpr std::string_view kEraseLine = "\r\x1b[K";

std::string describe(const Progress& progress, double seconds) {
  const auto rows = static_cast<double>(progress.done);
  const std::string rate = format("{} rows/s", with_commas(static_cast<uint64_t>(rows / seconds)));
  if (!progress.total || progress.done == 0) {
    return format("{}  {}  {}", counted(progress.done, "row"), rate, readable_seconds(seconds));
  }
  const double share = std::min(1.0, rows / static_cast<double>(*progress.total));
  return format("▕{}▏{:3.0f}%  {}  {} left", bar(share, kProgressBarWidth), share * 100, rate,
                readable_seconds(seconds / share - seconds));
}

}  // namespace

ProgressBar::ProgressBar(bool wanted) : enabled_(wanted && isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() {
  if (drawn_) print_notice(kEraseLine);
}

Context ProgressBar::watch(Context context) {
  if (enabled_) context.on_progress = [this](const Progress& progress) { update(progress); };
  return context;
}

void ProgressBar::update(const Progress& progress) {
  const double seconds = stopwatch_.seconds();
  if (seconds < next_draw_) return;
  next_draw_ = seconds + kSecondsBetweenDraws;
  drawn_ = true;
  // A line that reaches the last column wraps, and could not be erased.
  print_notice(format("{}{}", kEraseLine, clipped(describe(progress, seconds), terminal_width(STDERR_FILENO) - 1)));
}

}  // namespace tailrace::cli
