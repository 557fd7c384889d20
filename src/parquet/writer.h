// Parquet as an Output.
#pragma once

#include <memory>

#include "parquet/options.h"
#include "run/scheduler.h"
#include "scan/output.h"
#include "tailrace/io.h"

namespace tailrace::parquet {

/// Writes one Parquet file. `sink` and `scheduler` must outlive it.
/// Throws kUnsupported, naming the column, for a type that Parquet cannot hold, and kInvalidArgument for an option.
std::unique_ptr<Output> make_output(const Field& schema, const Options& options, Sink& sink, Scheduler& scheduler);

}  // namespace tailrace::parquet
