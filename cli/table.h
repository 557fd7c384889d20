// Rows as text for people.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tailrace/scan.h"

namespace tailrace::cli {

struct TableExtent {
  uint64_t rows = 0;
  size_t columns = 0;
  /// Whether the scan has rows after those that were printed.
  bool has_more_rows = false;
};

/// Prints at most `max_rows` of the scan, aligned, in lines of at most `width` columns. Long values are cut, and the
/// columns for which there is no room are left out. Returns what was printed.
TableExtent print_table(const Scan& scan, uint64_t max_rows, size_t width);

/// Prints at most `max_rows` of the scan with a line for each value, and an empty one between rows. Nothing is cut.
TableExtent print_vertically(const Scan& scan, uint64_t max_rows);

}  // namespace tailrace::cli
