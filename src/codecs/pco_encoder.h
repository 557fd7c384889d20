// Compresses numbers of 16, 32 or 64 bits in Pco's wrapped format. Values are aligned for their type, and the output
// does not depend on the CPU.
#pragma once

#include <cstdint>
#include <vector>

#include "base/buffer.h"
#include "codecs/pco_format.h"

namespace tailrace::pco {

/// A reader decodes a page from its start for any one of its values.
constexpr uint32_t kPageValues = 8192;

struct Page {
  Buffer bytes;
  uint32_t value_count = 0;
};

struct Chunk {
  Buffer metadata;
  std::vector<Page> pages;
};

/// How numbers become residuals. Any plan is lossless for any values of the type that it was chosen for, so one that
/// was chosen for the first part of a column can serve the rest.
struct Plan {
  Mode mode = Mode::kClassic;
  uint64_t parameter = 0;  ///< As in Metadata.
  Delta delta = Delta::kNone;
  unsigned order = 0;  ///< Of a consecutive delta.

  /// About how many bytes the values that it was chosen for take, metadata included.
  uint64_t estimated_bytes = 0;
};

/// Tries modes and deltas on a sample of the values.
Plan choose_plan(ByteSpan values, NumberType type);

/// No values give no chunks.
std::vector<Chunk> compress(ByteSpan values, NumberType type, const Plan& plan);

}  // namespace tailrace::pco
