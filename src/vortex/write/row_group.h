// A row group is the rows that the writer takes up at once. Unlike Parquet's, it is only a unit of work. This is the
// work on one column of one row group, which needs nothing from any other, and so runs on any thread.
#pragma once

#include <optional>
#include <vector>

#include "compress/cascade.h"
#include "types/statistics.h"

namespace tailrace::vortex {

/// The most rows of a chunk. Columns of wide values halve it, so that all columns share their ends, and a reader's
/// split decodes each chunk once.
constexpr uint64_t kChunkRows = 65'536;

/// A column, or a field of a struct, that has a layout of its own.
struct Leaf {
  /// As it is stored, in compression_form(), and no dictionary.
  Field field;
  /// The same but nullable, to keep the nulls of the structs above it.
  Field decoded;
  /// Whether it was declared as a dictionary, whose entries, used or not, are then kept in their order.
  bool keeps_entries = false;
  /// Its type as it was declared, if it gets Bloom filters.
  TypePtr bloom_type = nullptr;
};

struct CompressedChunk {
  uint64_t rows;
  StoredNode array;
};

/// Rows as codes into a dictionary of their own.
struct CodedGroup {
  Column entries;  ///< At least one. Distinct and not null.
  Column codes;    ///< Of 32 bits.
  /// If the entries are a declared dictionary's, its Dictionary::id.
  std::optional<uint64_t> dictionary_id = {};
};

struct CompressedGroup {
  /// The summaries of the rows, in parts that each lie within one zone.
  std::vector<Zone> zones;
  std::vector<CompressedChunk> chunks;
  /// Present instead of the chunks if a dictionary pays.
  std::optional<CodedGroup> coded;
};

/// Decodes, summarises and compresses `array`, whose first row is `first_row` of the file.
CompressedGroup compress_group(const Leaf& leaf, const Array& array, uint64_t first_row, Schemes schemes);

}  // namespace tailrace::vortex
