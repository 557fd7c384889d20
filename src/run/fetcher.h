// Reading ahead of decoding. Latency is hidden by bytes in flight, not by threads.
#pragma once

#include <memory>
#include <vector>

#include "base/file_bytes.h"
#include "run/memory_budget.h"

namespace tailrace {

/// Bytes that were asked for ahead. They are kept, and count against the budget, for as long as this lives.
class Fetched {
 public:
  virtual ~Fetched() = default;

  /// Whether reading them would not have to wait.
  virtual bool has_arrived() const = 0;
};

/// Null where there is nothing to wait for.
using Lease = std::shared_ptr<const Fetched>;

/// Makes the requests of one run to remote files. Thread-safe.
///
/// Formats need not know of it. They name the extents that they will read, and later read them from FileBytes as
/// usual, which finds the request that was made ahead and waits for it.
class Fetcher {
 public:
  explicit Fetcher(std::shared_ptr<MemoryBudget> budget);

  /// Asks for `extents`, in any order, and does not wait. Neighbours are merged, and those that an earlier request
  /// still holds are not asked for again. Does nothing for a file that is not remote. It never throws for the file's
  /// sake: a failed request, or an extent outside the file, is an error for whoever reads those bytes.
  ///
  /// A Source that can only block is not asked yet. The first read of any of the extents then fetches them all.
  Lease fetch(const FileBytes& file, std::vector<Extent> extents);

  /// Whether more may be asked for ahead of need. It is true while nothing is leased.
  bool has_room() const;

 private:
  struct Load;
  class Holder;

  std::shared_ptr<Load> load_;  // Shared with leases and requests, which may outlive the run.
};

}  // namespace tailrace
