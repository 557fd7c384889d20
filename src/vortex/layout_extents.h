// Naming the segments that LayoutReader will read, from the layouts alone.
//
// A layout that is damaged or unknown adds nothing here. Reading it reports that, with its place. Nor does a
// segment that is in `cache`, which may be null.
#pragma once

#include <span>
#include <vector>

#include "array/selection.h"
#include "vortex/file.h"

namespace tailrace::vortex {

/// Adds the segments that hold `rows` of the field at `path` within the root layout.
void add_data_extents(const File& file, LookupCache* cache, const Selection& rows, std::span<const uint32_t> path,
                      std::vector<Extent>& extents);

/// Adds the segments of the zone maps that cover `rows` of that field.
void add_zone_map_extents(const File& file, LookupCache* cache, RowRange rows, std::span<const uint32_t> path,
                          std::vector<Extent>& extents);

}  // namespace tailrace::vortex
