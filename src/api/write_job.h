// A write to a folder in two phases, for engines whose tasks run in other processes. publish/job.h says how it works.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "api/write.h"

namespace tailrace {

/// What a task tells the driver of one file that it wrote.
struct StagedFile {
  std::string partition;
  std::string name;
  uint64_t rows = 0;
  uint64_t bytes = 0;
  bool is_in_place = false;
};

/// The same in every process. The destination is always a folder.
struct WriteJob {
  Destination destination;
  std::string format;
  Options options;
  /// From begin().
  std::string id = {};

  /// On the driver: checks the job, and sets its id. Of `table`, here and in commit(), only the schema counts.
  void begin(const Scan& table, const Context& context);

  /// In one attempt at a task. The table reads back in the order of the tasks' numbers.
  std::vector<StagedFile> stage(const Scan& rows, uint32_t task, const Context& context) const;

  /// On the driver, with the files of one attempt at each task, in the tasks' order.
  Summary commit(const Scan& table, std::span<const StagedFile> files, const Context& context) const;

  /// On the driver, if a task or the commit has failed.
  void abort() const;
};

}  // namespace tailrace
