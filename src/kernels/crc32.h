#pragma once

#include <cstdint>

#include "base/bytes.h"

namespace tailrace::kernels {

/// The CRC-32 of gzip and of Parquet's pages. To go on from earlier bytes, pass their CRC as `before`.
uint32_t crc32(ByteSpan bytes, uint32_t before = 0);

}  // namespace tailrace::kernels
