// Ruling values out of a chunk by its Bloom filter or its dictionary, without reading a data page.
#pragma once

#include "parquet/read/file.h"

namespace tailrace::parquet::read {

/// The bytes that chunk_may_contain() would read. Empty if the chunk has nothing to ask.
Extent probe_extent(const Footer& footer, const Leaf& leaf, const ChunkMetadata& chunk);

/// Each of the values in all the ways that the leaf could store it as PLAIN, but for a string's length. They ascend.
std::vector<std::string> stored_forms(const Leaf& leaf, std::span<const Scalar> values);

/// False only if the chunk holds none of `stored`, which stored_forms() has given.
bool chunk_may_contain(const File& file, const Leaf& leaf, const ChunkMetadata& chunk,
                       std::span<const std::string> stored);

}  // namespace tailrace::parquet::read
