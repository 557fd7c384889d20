// Decoded rows that wait on a disk, because their partition does not yet have enough for a good row group.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "array/column.h"
#include "storage/temporary_file.h"

namespace tailrace {

/// Whole columns of equal length. Their strings have 64-bit offsets.
struct DecodedRows {
  std::vector<Column> columns;
  uint64_t rows = 0;
  uint64_t bytes = 0;  ///< As decoded_bytes() counts them.
};

/// One nameless file with a list of records for each partition. Each record points to the one before it in its list, so
/// no index grows in memory. Thread-safe, but a list belongs to one thread at a time.
class SpillFile {
 public:
  /// Where a list's latest record lies. The default is the empty list.
  struct List {
    uint64_t offset = 0;
    uint64_t length = 0;
  };

  /// An empty `folder` means the one for temporary files.
  explicit SpillFile(const std::string& folder) : file_(folder) {}

  void append(List& list, const DecodedRows& rows);

  /// Reads a list's records back, oldest first.
  void read(List list, const std::function<void(const DecodedRows&)>& consume) const;

 private:
  TemporaryFile file_;
};

}  // namespace tailrace
