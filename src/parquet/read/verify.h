// What `verify` needs of a Parquet file beside its values.
#pragma once

#include "parquet/read/file.h"
#include "run/scheduler.h"

namespace tailrace::parquet::read {

/// A line for each page that does not match its CRC, or nothing at all if no page has one.
std::optional<std::vector<std::string>> test_checksums(const File& file, Scheduler& scheduler);

/// The zones by which a filter on the column would skip rows: pages where there is an index, and otherwise row groups.
/// A page is also held to its row group's bounds. Throws kCorrupt if the two disagree on the number of nulls.
std::vector<Zone> zones_of(const File& file, const ColumnPath& column);

}  // namespace tailrace::parquet::read
