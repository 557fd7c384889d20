// Segments that an open table keeps between lookups: parsed, with their symbol tables and the pages that were read.
#pragma once

#include "scan/lookup_cache.h"
#include "vortex/segment.h"

namespace tailrace::vortex {

/// Where the array of a flat layout is kept.
LookupCache::Key key_of_array(const File& file, const Layout& flat);

/// Opens a segment for the part that `visit` is making. The result holds no memory of the query's.
StoredBytes open_kept_segment(const File& file, uint32_t id, bool whole, const LookupCache::Visit& visit);

/// The values of `segment`, which come from the cache unless most of its rows are wanted. What is decoded from the
/// cache is copied, so no result keeps the cache's memory alive.
ArrayPtr kept_array(std::shared_ptr<const SegmentArray> segment, std::shared_ptr<LookupCache> cache);

}  // namespace tailrace::vortex
