#pragma once

#include <cstdint>

#include "tailrace/file.h"

namespace tailrace {

/// A scan of the last `rows` rows of those that `options` select. Where footers tell which they are, nothing before
/// them is read. Otherwise this runs the whole scan once, and keeps those rows in memory.
Scan scan_tail(const File& file, ScanOptions options, uint64_t rows, const Context& context);

}  // namespace tailrace
