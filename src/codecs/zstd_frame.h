// Decoding the usual Zstandard frame (RFC 8878).
//
// A column's pages are mostly short copies, on which libzstd loses much of its time to mispredicted branches. This
// decoder has few. It reports no errors and leaves rare frames alone; codecs/zstd.h turns to libzstd for both.
#pragma once

#include <span>

#include "base/bytes.h"

namespace tailrace::zstd {

/// True if `frame` is one sound frame, which needs no dictionary, and its content has filled `out` exactly. The input
/// is not trusted, and nothing outside the two spans is touched.
bool decode_frame(ByteSpan frame, std::span<std::byte> out);

}  // namespace tailrace::zstd
