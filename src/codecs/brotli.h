// Brotli, as Parquet's pages have it.
#pragma once

#include "base/buffer.h"

namespace tailrace {

/// Inflates one stream. Throws kCorrupt unless it holds exactly `size` bytes.
Vector<std::byte> brotli_decompress(ByteSpan stream, uint64_t size);

}  // namespace tailrace
