// The filters that one thread applies to its splits, after the library's `where` and before any output is decoded.
#pragma once

#include "api/engine_run.h"
#include "backoff.h"
#include "pushdown.h"

namespace tailrace::duck {

/// What the threads of one scan share.
struct SharedScan {
  std::shared_ptr<const OpenTable> table;
  Pushdown pushdown;
  EngineRun run;
  /// Empty unless the scan generates them.
  std::vector<std::string> file_names;
};

class SplitFilters {
 public:
  /// `scan` must outlive it.
  SplitFilters(ClientContext& client, const SharedScan& scan);

  /// Reads the bounds that top-Ns have reached, and has the run skip what they rule out. False if there is none yet.
  bool update_bounds();

  void apply(EngineSplit& split);
  void apply_bounds(EngineSplit& split);

 private:
  struct Step {
    std::function<void(EngineSplit&)> apply;
    /// An optional step pauses while it keeps more than this share of the rows.
    double most_kept = 1;
    double last_kept = 0;
    Backoff backoff = {};
  };

  Step make_step(const LaterFilter& filter) const;
  static void run(Step& step, EngineSplit& split);

  ClientContext& client_;
  const SharedScan& scan_;
  Step bounds_;
  std::vector<Step> optional_;
  std::vector<Step> required_;
};

}  // namespace tailrace::duck
