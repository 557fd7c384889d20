// LZ4 without frames, as Parquet's pages have it. Sizes are below 2 GiB.
// Both functions throw kCorrupt unless the input holds exactly `size` bytes, and allocate nothing if it could not.
#pragma once

#include "base/buffer.h"

namespace tailrace {

Vector<std::byte> lz4_block_decompress(ByteSpan block, uint64_t size);

/// For Parquet's older codec, which some writers took to mean Hadoop's series of blocks, and others one bare block.
Vector<std::byte> lz4_hadoop_or_block_decompress(ByteSpan input, uint64_t size);

}  // namespace tailrace
