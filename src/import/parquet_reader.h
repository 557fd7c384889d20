// The seam to Arrow C++'s Parquet reader, which stays outside the library.
// The command links it (cli/arrow_parquet.h), and the Python package borrows pyarrow's (python/pyarrow_parquet.h).
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "base/file_bytes.h"
#include "tailrace/arrow_abi.h"
#include "types/type.h"

namespace tailrace {

/// One open Parquet file, used by one thread at a time. Failures are thrown as Error.
class ParquetReader {
 public:
  virtual ~ParquetReader() = default;

  virtual void export_schema(ArrowSchema* out) = 0;

  /// How many rows each row group has.
  virtual std::vector<uint64_t> row_groups() = 0;

  /// Whether any timestamps are stored as INT96.
  virtual bool has_int96() = 0;

  /// Streams one row group. `columns` are top-level, in ascending order, and at least one.
  /// The stream is released before this reader is destroyed.
  virtual void read(size_t row_group, std::span<const uint32_t> columns, uint64_t batch_rows,
                    ArrowArrayStream* out) = 0;
};

/// Reads a file's footer. INT96 timestamps will be given in `int96_unit`. Any thread may call it.
using OpenParquet = std::function<std::unique_ptr<ParquetReader>(const FileBytes& bytes, TimeUnit int96_unit)>;

}  // namespace tailrace
