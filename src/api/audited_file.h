#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "scan/input.h"

namespace tailrace {

/// A file whose columns can be verified one by one.
struct AuditedFile {
  /// It tests no checksums, so that damage is found in the values too.
  InputPtr input;
  /// A line for each part that does not match its checksum, or nothing at all if the file has none.
  std::optional<std::vector<std::string>> checksum_mismatches;
  /// All the zones by which a filter on a column would skip rows, in order.
  std::function<std::vector<Zone>(const ColumnPath&)> zones_of;
};

}  // namespace tailrace
