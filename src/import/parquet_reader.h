// The seam to Arrow C++'s Parquet reader, which stays outside the library.
// The command loads it (cli/arrow_parquet.h), and the Python package borrows pyarrow's (python/pyarrow_parquet.h).
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "base/file_bytes.h"
#include "tailrace/arrow_abi.h"
#include "tailrace/error.h"
#include "types/type.h"

namespace tailrace {

struct ParquetRowGroup {
  uint64_t rows = 0;
  uint64_t bytes = 0;  ///< Before compression.
};

/// One open Parquet file, used by one thread at a time. It starts no thread, and throws its failures as Error.
class ParquetReader {
 public:
  /// How much of a column chunk is read at once, so that memory does not grow with a row group.
  static constexpr int64_t kBufferBytes = 256 * kKiB;

  virtual ~ParquetReader() = default;

  virtual void export_schema(ArrowSchema* out) = 0;
  virtual std::vector<ParquetRowGroup> row_groups() = 0;

  /// Whether any timestamps are stored as INT96.
  virtual bool has_int96() = 0;

  /// Starts on a row group. `columns` are top-level, in ascending order, and at least one.
  virtual void start(size_t row_group, std::span<const uint32_t> columns, uint64_t batch_rows) = 0;

  /// Exports the row group's next batch, or returns false at its end.
  virtual bool next(ArrowSchema* schema, ArrowArray* batch) = 0;
};

/// Reads a file's footer. INT96 timestamps will be given in `int96_unit`. Any thread may call it.
using OpenParquet = std::function<std::unique_ptr<ParquetReader>(const FileBytes& bytes, TimeUnit int96_unit)>;

/// For adapters: throws what Arrow has said, as one line of printable text.
[[noreturn]] void fail_parquet(ErrorCode code, std::string_view message);

}  // namespace tailrace
