// The stored form of Tailrace's Bloom filters, which docs/lookups.md fixes.
//
// A column's rows are cut into groups. Each group has a segment that no layout refers to, with a filter for every few
// thousand of its rows. The filters have one size and are interleaved, so that one read probes them all:
//
//   block 0 of filter 0 | block 0 of filter 1 | ... | block 1 of filter 0 | block 1 of filter 1 | ...
//
// A directory in the user metadata lists the segments.
#pragma once

#include <span>
#include <vector>

#include "scan/bloom_filter.h"
#include "vortex/footer.h"

namespace tailrace::vortex {

/// The user metadata whose value is the directory.
constexpr std::string_view kBloomFiltersKey = "tailrace.bloom_filters.v1";

struct BloomGroup {
  RowRange rows;
  uint32_t segment = 0;
};

struct BloomColumn {
  ColumnPath path;
  /// Of each filter, counted from the start of its group. The last of a group may have fewer.
  uint64_t filter_rows = 0;
  /// They follow each other, and cover the file.
  std::vector<BloomGroup> groups;

  uint64_t filter_count(const BloomGroup& group) const { return ceil_div(group.rows.size(), filter_rows); }
};

/// `footer` is the file's Footer FlatBuffer, to whose list of segments the directory is tied.
std::string serialize_bloom_directory(std::span<const BloomColumn> columns, ByteSpan footer);

/// Empty if the file has none, or only one that a tool has copied from another file. Throws kCorrupt.
std::vector<BloomColumn> parse_bloom_directory(const Footer& footer, const Field& schema, uint64_t file_rows);

/// The hash of text or binary.
uint64_t bloom_hash_of_bytes(std::string_view bytes);

/// That of an integer, a decimal or a time, given the low 64 bits of its two's complement.
uint64_t bloom_hash_of_integer(uint64_t low_bits);

/// That of a float of any width. Both zeros have the same.
uint64_t bloom_hash_of_float(double value);

}  // namespace tailrace::vortex
