// The rows at which the chunks of a Vortex file's columns end.
#pragma once

#include <span>
#include <vector>

#include "scan/boundaries.h"
#include "types/column_path.h"
#include "vortex/layout.h"

namespace tailrace::vortex {

/// The boundaries of the fields at `paths`, in order, up to the layout's end. An empty path stands for all of it.
std::vector<Boundary> collect_boundaries(const Layout& layout, std::span<const ColumnPath> paths);

}  // namespace tailrace::vortex
