// Ruling values out of a file's rows by its Bloom filters.
#pragma once

#include "scan/lookup_cache.h"
#include "vortex/file.h"

namespace tailrace::vortex {

/// As ZoneIndex::may_contain(). The filters' pages are kept in `cache`, unless that is null.
std::vector<RowRange> probe_bloom_filters(const File& file, const std::shared_ptr<LookupCache>& cache,
                                          const ColumnPath& column, std::span<const Scalar> values, RowRange rows);

/// Adds the segments that probing would read. One that is in `cache` is added as an empty extent.
void add_bloom_extents(const File& file, LookupCache* cache, const ColumnPath& column, RowRange rows,
                       std::vector<Extent>& extents);

}  // namespace tailrace::vortex
