// The format has no checksums, so Tailrace keeps its own. docs/writing-vortex.md fixes their forms.
#pragma once

#include <memory>
#include <string_view>

#include "array/stored_bytes.h"
#include "vortex/footer.h"
#include "vortex/segment_memory.h"

namespace tailrace::vortex {

/// The checksums of a file that is being read. Immutable and thread-safe.
class Checksums {
 public:
  /// Null if the file has none. Throws kCorrupt, naming the part, unless all but the segments match them.
  /// `footer` must outlive the result.
  static std::unique_ptr<const Checksums> of(const Footer& footer);

  virtual ~Checksums() = default;

  /// A segment, together with those of its checksums that lie next to it.
  virtual Extent extent_to_read(Extent segment) const = 0;

  /// The bytes of a segment, of which none can be reached untested: this or a later read throws kCorrupt instead.
  virtual StoredBytes open_segment(uint32_t id, Reading reading) const = 0;
};

// What follows is common to the stored forms.

/// The parts of a file that describe its segments. One that the file lacks is empty.
struct Descriptions {
  ByteSpan dtype;
  ByteSpan layout;
  ByteSpan statistics;
  ByteSpan footer;
  ByteSpan arrow_schema;
};

/// A checksum of 64 bits is stored for each.
constexpr size_t kDescriptionCount = 5;

void append_checksums(const Descriptions& descriptions, Vector<std::byte>& out);

/// Takes what append_checksums() made from the front of `stored`, and throws kCorrupt unless the file's parts match.
void check_descriptions(const Footer& footer, Bytes& stored);

/// Throws kCorrupt, naming `what`, if they differ.
void expect_checksum(std::string_view what, uint64_t expected, uint64_t found);

}  // namespace tailrace::vortex
