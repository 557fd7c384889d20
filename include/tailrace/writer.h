// Writing Arrow batches and scans in any format.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "tailrace/arrow_abi.h"
#include "tailrace/context.h"
#include "tailrace/export.h"
#include "tailrace/file_system.h"
#include "tailrace/io.h"
#include "tailrace/options.h"
#include "tailrace/scan.h"

namespace tailrace {

/// What a finished output holds.
struct Summary {
  std::uint64_t rows = 0;
  std::uint64_t bytes = 0;
};

/// Writes one table in one format. Used by one thread at a time, and the sink is called only on that thread.
///
/// The bytes do not depend on how the rows are batched, nor on the threads. A failure while writing ends the output,
/// and is thrown again by every later call.
class TAILRACE_API Writer {
 public:
  /// `format` is vortex, parquet, arrow, arrows, json, ndjson, csv, cube-default, cube-compact or cube-columnar.
  /// `schema` is read, not moved. A type that the format cannot hold is refused here, before the first byte.
  Writer(std::shared_ptr<Sink> sink, const ArrowSchema& schema, std::string_view format, const Options& options = {},
         Context context = {});

  /// An empty `format` is taken from the extension. The file appears, or replaces an old one, only in finish().
  /// So do the files of a folder, which `path` is if it ends in a slash, or with partition_by, file_rows or file_bytes.
  Writer(const std::string& path, const ArrowSchema& schema, std::string_view format = {}, const Options& options = {},
         Context context = {});

  /// The same for a path in `file_system`.
  Writer(std::shared_ptr<FileSystem> file_system, const std::string& path, const ArrowSchema& schema,
         std::string_view format = {}, const Options& options = {}, Context context = {});

  Writer(Writer&&) noexcept;
  Writer& operator=(Writer&&) noexcept;
  /// Unless finished, stops the work and leaves no file.
  ~Writer();

  /// Moves `batch`, also if it throws, and releases it once it is encoded. It is a struct array of the schema.
  void append(ArrowArray* batch);

  /// Runs `scan` under this writer's context, and its values stay compressed until they are encoded.
  /// Its columns must have the schema's names and types, in any layout. The work is not in the scan's metrics, and
  /// later calls may still read from its source.
  void append(const Scan& scan);

  /// Hands the sink all that the format allows so far, ending a row group or chunk if need be.
  void flush();

  /// About how many bytes of memory flush() would release.
  std::uint64_t buffered_bytes() const;

  Summary finish();

 private:
  struct TAILRACE_LOCAL State;
  std::unique_ptr<State> state_;
};

}  // namespace tailrace
