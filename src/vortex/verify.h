// What verifying a Vortex file takes beyond decoding it.
#pragma once

#include <string>
#include <vector>

#include "run/scheduler.h"
#include "vortex/file.h"

namespace tailrace::vortex {

/// All the zones by which a filter on the column would skip rows, in order.
std::vector<Zone> zones_of(const std::shared_ptr<const File>& file, const ColumnPath& column);

/// Tests every segment, and the parts that describe them. Gives a line for each that is damaged, which names the column
/// and the rows that depend on it; or nothing at all if the file has no checksums.
std::optional<std::vector<std::string>> test_checksums(const FileBytes& bytes, Scheduler& scheduler);

}  // namespace tailrace::vortex
