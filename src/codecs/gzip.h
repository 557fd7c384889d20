// gzip in memory, as Parquet's pages have it.
#pragma once

#include "base/buffer.h"

namespace tailrace {

/// Inflates one or more members, of under 4 GiB in all. Throws kCorrupt unless they hold exactly `size` bytes, and
/// allocates nothing if they could not.
Vector<std::byte> gzip_decompress(ByteSpan members, uint64_t size);

}  // namespace tailrace
