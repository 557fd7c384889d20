// One page, from its stored bytes to its levels and a lazy array of its values.
#pragma once

#include "array/array.h"
#include "parquet/read/levels.h"

namespace tailrace::parquet::read {

/// A page as the file has it.
struct StoredPage {
  PageHeader header;
  Buffer body;
  Codec codec = Codec::kNone;

  /// True if it has none.
  bool matches_crc() const;

  /// Throws kCorrupt unless matches_crc().
  void check_crc() const;

  /// The body of any page but a data page of version 2, of which only a part is compressed.
  Buffer inflated() const;
};

/// Immutable and thread-safe.
struct DataPage {
  Levels levels;
  /// A row for each of the leaf's slots.
  ArrayPtr values;
  /// Whether `values` are the codes of the chunk's dictionary.
  bool holds_codes = false;
};

using DataPagePtr = std::shared_ptr<const DataPage>;

/// For a page with at least one entry.
DataPagePtr open_data_page(const Leaf& leaf, const StoredPage& page);

/// The entries of a dictionary page, none of which is null.
ArrayPtr open_dictionary_page(const Leaf& leaf, const StoredPage& page);

/// In lower case, as the option `compression` has them.
std::string name_of(Codec codec);

}  // namespace tailrace::parquet::read
