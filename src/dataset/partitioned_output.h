// Writing a table as `key=value` folders.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "run/scheduler.h"
#include "scan/output.h"
#include "tailrace/io.h"

namespace tailrace {

struct Partitioning {
  /// A local folder, which is made if need be.
  std::string folder;

  /// The top-level columns whose values name the `key=value` folders, outermost first. The files do not hold them.
  std::vector<std::string> columns;

  /// Of the files, with its dot.
  std::string extension;

  /// Makes the output of one file, on the same scheduler.
  std::function<std::unique_ptr<Output>(const Field& schema, Sink& sink)> make_output;

  /// If present, is told of the bytes that go to any file.
  std::function<void(uint64_t bytes)> on_written;
};

/// An output that spreads rows over folders. Files gather out of sight until finish() puts each in its folder as
/// `part-0`, replacing only a file of that name. Destroyed before that, or if that fails, it leaves everything as it
/// was.
std::unique_ptr<Output> make_partitioned_output(const Field& schema, Partitioning partitioning, Scheduler& scheduler);

}  // namespace tailrace
