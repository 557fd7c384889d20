// The last step of a scan: what is left of the splits is cut and joined into batches.
#pragma once

#include "scan/filter_step.h"

namespace tailrace {

/// The batches of all the splits that `source` has left. `scheduler` must outlive the stream.
std::unique_ptr<BatchStream> batches_of(const std::shared_ptr<SplitSource>& source, Scheduler& scheduler);

/// The batches of those of its splits that `next_split` gives.
std::unique_ptr<BatchStream> batches_of(const std::shared_ptr<SplitSource>& source, FilterStep::NextSplit next_split,
                                        Scheduler& scheduler);

}  // namespace tailrace
