#pragma once

#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "base/resources.h"
#include "run/fetcher.h"
#include "run/memory_budget.h"
#include "tailrace/context.h"

namespace tailrace {

/// What all the work of one query shares, on whichever threads it happens: the opening of a table, a scan with all of
/// its split readers, or a write. Thread-safe.
class Run {
 public:
  /// The work is added to `counters`; null means new ones.
  explicit Run(Context context, std::shared_ptr<Counters> counters = nullptr);

  /// Its `threads` is at least 1.
  const Context& context() const { return context_; }
  const std::shared_ptr<Resources>& resources() const { return resources_; }
  MemoryBudget& budget() const { return *budget_; }
  Fetcher& fetcher() { return fetcher_; }

  /// Throws kCancelled if a stop has been requested.
  void check_cancelled() const { resources_->check_cancelled(); }

  /// Tells the host of input that was passed over. The same message is told only once.
  void warn(const std::string& message);

  /// Tells the host how far the work has come.
  void report(const Progress& progress);

 private:
  Context context_;
  std::shared_ptr<Resources> resources_;
  std::shared_ptr<MemoryBudget> budget_;
  Fetcher fetcher_;

  std::mutex telling_;  // The host's callbacks are called by one thread at a time.
  std::set<std::string> warnings_;
};

}  // namespace tailrace
