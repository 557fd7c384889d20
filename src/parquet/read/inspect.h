// Where the bytes of a Parquet file go.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tailrace::parquet::read {

class File;

struct ColumnStorage {
  /// Of the pages of all its leaves, as they are stored.
  uint64_t bytes = 0;
  /// Those that the footer lists, for values and for levels, such as "RLE_DICTIONARY".
  std::vector<std::string> encodings;
  /// Such as "zstd".
  std::vector<std::string> codecs;
};

struct GroupStorage {
  uint64_t rows = 0;
  uint64_t bytes = 0;
};

struct Storage {
  /// One for each column of the schema.
  std::vector<ColumnStorage> columns;
  std::vector<GroupStorage> groups;
};

/// Reads nothing but the footer. A chunk that is damaged or encrypted is left out.
Storage inspect(const File& file);

}  // namespace tailrace::parquet::read
