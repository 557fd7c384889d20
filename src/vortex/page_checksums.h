// The checksums that Tailrace writes. Each segment is followed by one for each of its pages, so they come with it, and
// a table before the postscript vouches for those and for all the rest. docs/writing-vortex.md fixes the form.
//
//   segment | page checksums | segment | page checksums | ... | footer | table | postscript
#pragma once

#include <span>

#include "vortex/checksums.h"

namespace tailrace::vortex {

/// The user metadata whose value is the table.
constexpr std::string_view kPageChecksumsKey = "tailrace.checksums.v2";

/// Like Checksums::of(), for this form only.
std::unique_ptr<const Checksums> read_page_checksums(const Footer& footer);

/// Makes the checksums of a file as it is written.
class PageChecksumWriter {
 public:
  /// Takes the next segment, as pieces end to end. Returns the bytes that follow it, which are good until the next
  /// call.
  ByteSpan add_segment(std::span<const ByteSpan> pieces);

  /// The postscript has to give the size of the table before the table can cover the postscript.
  uint64_t table_bytes() const;
  Buffer table(const Descriptions& descriptions, ByteSpan postscript) const;

 private:
  std::vector<uint32_t> pages_;
  std::vector<uint32_t> segments_;
};

}  // namespace tailrace::vortex
