// LZ4 frames, as Arrow IPC has them.
#pragma once

#include "base/buffer.h"

namespace tailrace {

/// Inflates one LZ4 frame. Throws kCorrupt unless it holds exactly `size` bytes, and allocates nothing if it could not.
Vector<std::byte> lz4_decompress(ByteSpan frame, uint64_t size);

/// Appends one frame.
void lz4_compress(ByteSpan bytes, Vector<std::byte>& out);

}  // namespace tailrace
