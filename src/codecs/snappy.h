// Snappy, as Parquet has it.
#pragma once

#include "base/buffer.h"

namespace tailrace {

/// Appends one raw Snappy block, without framing. `bytes` are fewer than 4 GiB.
void snappy_compress(ByteSpan bytes, Vector<std::byte>& out);

/// Inflates one raw block. Throws kCorrupt unless it holds exactly `size` bytes, and allocates nothing if it could not.
Vector<std::byte> snappy_decompress(ByteSpan block, uint64_t size);

}  // namespace tailrace
