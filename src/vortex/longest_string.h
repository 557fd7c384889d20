#pragma once

#include "vortex/file.h"

namespace tailrace::vortex {

/// A bound on the bytes of each string of a column. A file records none, so this is known only where a few short reads
/// show all the values, as they do for a small dictionary.
std::optional<uint64_t> longest_string(const std::shared_ptr<const File>& file, const ColumnPath& column);

}  // namespace tailrace::vortex
