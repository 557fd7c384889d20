// Single Zstandard frames. Each thread keeps its contexts, which cost more to make than a small frame does to code.
#pragma once

#include "base/buffer.h"

namespace tailrace {

/// Fills `out`. Throws kCorrupt unless the frame holds exactly that many bytes.
void zstd_decompress(ByteSpan frame, std::span<std::byte> out, ByteSpan dictionary = {});

/// Like the above into new memory, once it is clear that a frame of this length could hold `size` bytes.
Vector<std::byte> zstd_decompress(ByteSpan frame, uint64_t size, ByteSpan dictionary = {});

/// Appends one frame, whose header declares its content size.
void zstd_compress(ByteSpan bytes, int level, Vector<std::byte>& out);

}  // namespace tailrace
