// The Bloom filters of one column of one row group, in the form of vortex/bloom_directory.h.
#pragma once

#include "array/array.h"

namespace tailrace::vortex {

/// The bytes of the segment, with a filter for every kZoneRows rows. `type` is the column's as it was declared.
Buffer build_bloom_filters(const Array& array, const TypePtr& type);

}  // namespace tailrace::vortex
