// Decoding Snappy. Packaged builds of Google's library leave out its vector paths, and take over twice as long.
#pragma once

#include <span>

#include "base/bytes.h"

namespace tailrace::kernels {

/// Decodes the elements of a raw block, which follow its length. Returns false unless they fill `out` exactly.
/// The input is not trusted, and nothing outside the two spans is touched.
bool decode_snappy(ByteSpan elements, std::span<std::byte> out);

}  // namespace tailrace::kernels
