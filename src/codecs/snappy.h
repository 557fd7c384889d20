// Snappy, as Parquet has it.
#pragma once

#include "base/buffer.h"

namespace tailrace {

/// Appends one raw Snappy block, without framing. `bytes` are fewer than 4 GiB.
void snappy_compress(ByteSpan bytes, Vector<std::byte>& out);

}  // namespace tailrace
