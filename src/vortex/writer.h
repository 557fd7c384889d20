// Vortex as an Output.
#pragma once

#include <memory>

#include "run/scheduler.h"
#include "scan/output.h"
#include "tailrace/io.h"
#include "vortex/edition.h"

namespace tailrace::vortex {

struct WriteOptions {
  /// Also uses Zstd and Pco, where the edition has them.
  bool compact = false;
  Edition edition = kDefaultEdition;
  /// The names of the columns that get Bloom filters.
  std::vector<std::string> bloom_filters = {};
};

/// Writes one Vortex file. `sink` and `scheduler` must outlive it.
/// Throws kUnsupported, naming the column, for a type that Vortex cannot hold.
std::unique_ptr<Output> make_output(const Field& schema, const WriteOptions& options, Sink& sink, Scheduler& scheduler);

}  // namespace tailrace::vortex
