// Dealing a table's rows out to its partitions, in memory that does not grow with them.
#pragma once

#include <functional>

#include "publish/partition_by.h"
#include "publish/rolling_files.h"

namespace tailrace {

/// Is told of each partition when it gets its first row, and may refuse it by throwing.
using OnPartition = std::function<void(const std::string& folder)>;

/// An output of `schema` that drafts the files of each partition, with its rows in their order.
/// `keys`, `drafts` and `scheduler` must outlive it.
std::unique_ptr<DraftingOutput> make_partitioner(const Field& schema, const PartitionBy& keys, const DraftMaker& drafts,
                                                 OnPartition on_partition, Scheduler& scheduler);

}  // namespace tailrace
