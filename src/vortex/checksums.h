// The format has no checksums, so Tailrace keeps its own in user metadata. docs/writing-vortex.md fixes their form.
#pragma once

#include <span>
#include <string_view>

#include "base/buffer.h"

namespace tailrace::vortex {

constexpr std::string_view kChecksumsKey = "tailrace.checksums.v1";

/// The parts of a file that describe its segments. One that the file lacks is empty.
struct Descriptions {
  ByteSpan dtype;
  ByteSpan layout;
  ByteSpan statistics;
  ByteSpan footer;
  ByteSpan arrow_schema;
};

/// Of the pieces end to end.
uint64_t checksum_of(std::span<const ByteSpan> pieces);

/// The value of kChecksumsKey, given the checksum of each segment.
Buffer serialize_checksums(const Descriptions& descriptions, std::span<const uint64_t> segments);

/// The checksums of a file that is being read.
class Checksums {
 public:
  /// Throws kCorrupt, naming the part, unless `stored` is intact and the descriptions match it.
  Checksums(const Buffer& stored, const Descriptions& descriptions);

  /// Throws kCorrupt unless these are the bytes that were written.
  void check_segment(uint32_t id, ByteSpan bytes) const;

 private:
  Buffer segments_;
};

}  // namespace tailrace::vortex
