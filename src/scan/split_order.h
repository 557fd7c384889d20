// The order of splits in which a top-N finds its rows soonest, so that its bound rules out the most of the others.
#pragma once

#include "scan/plan_state.h"

namespace tailrace {

/// The ranges of ScanPlan::splits(), from that with the greatest value of `column` down, or from that with the least
/// up. Neighbours that follow each other are joined. `column` is one that the plan reads.
///
/// Nothing if that is the table's own order, or if the table has a file that is remote or can only be read in order.
std::optional<std::vector<RowRange>> splits_by_bound(const ScanPlan& plan, const ScanPlan::State& checked,
                                                     const ColumnPath& column, bool greatest_first,
                                                     Scheduler& scheduler);

}  // namespace tailrace
