#pragma once

#include <deque>
#include <functional>

#include "base/assert.h"
#include "run/fetcher.h"

namespace tailrace {

/// For a walk through files in order: keeps the requests of later ones in flight, as far as the fetcher has room.
class FilesAhead {
 public:
  /// Starts the requests for one of the files.
  using Fetch = std::function<Lease(size_t index)>;

  FilesAhead(size_t count, const Fetcher& fetcher, Fetch fetch)
      : count_(count), fetcher_(fetcher), fetch_(std::move(fetch)) {}

  /// The lease of the next file, which the caller holds while it reads.
  Lease next() {
    // More than any store keeps open.
    constexpr size_t kMostAhead = 256;
    while (started_ < count_ && (leases_.empty() || (leases_.size() < kMostAhead && fetcher_.has_room()))) {
      leases_.push_back(fetch_(started_++));
    }
    TAILRACE_ASSERT(!leases_.empty());
    Lease lease = std::move(leases_.front());
    leases_.pop_front();
    return lease;
  }

 private:
  size_t count_;
  const Fetcher& fetcher_;
  Fetch fetch_;
  size_t started_ = 0;
  std::deque<Lease> leases_;
};

}  // namespace tailrace
