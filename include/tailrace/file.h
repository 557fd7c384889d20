// Opening a table, and what is known of it before a scan.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tailrace/arrow_abi.h"
#include "tailrace/context.h"
#include "tailrace/export.h"
#include "tailrace/expr.h"
#include "tailrace/file_system.h"
#include "tailrace/io.h"
#include "tailrace/options.h"
#include "tailrace/scan.h"

namespace tailrace {

/// What a file records about a whole column. What is absent or null is unknown.
struct ColumnStatistics {
  /// Bounds on the values that are neither null nor NaN. Unless they are exact, they need not occur.
  Literal min;
  Literal max;
  std::optional<std::uint64_t> null_count;
  std::optional<std::uint64_t> nan_count;
  bool min_is_exact = false;
  bool max_is_exact = false;
};

/// The files of a table, and where they are kept.
struct FileSet {
  /// Files, folders and globs. Their files are one table, in the order of their paths.
  std::vector<std::string> paths;

  /// Null means this machine's disks.
  std::shared_ptr<FileSystem> file_system;

  /// If present, the table has just these columns and types, and no file is opened before a scan needs it. It is read,
  /// not moved.
  const ArrowSchema* schema = nullptr;
};

struct Part;

/// An open table. Immutable, so it can be cached; copies share their state and are safe to use from any thread.
class TAILRACE_API File {
 public:
  /// Opens any format, told apart by content. Of a columnar file it reads the footer only, so damage inside a column
  /// surfaces when a scan reaches it; text is read once, to find its types. A folder or a glob is one table of all its
  /// files, each of which is opened in that way.
  static File open(const std::string& path, const Options& options = {});
  static File open(std::shared_ptr<const Source> source, const Options& options = {});

  /// The same on the context's threads, with its stop token and its callbacks. Each scan is given a context of its own.
  static File open(const std::string& path, const Options& options, const Context& context);
  static File open(std::shared_ptr<const Source> source, const Options& options, const Context& context);
  static File open_all(const FileSet& files, const Options& options = {}, const Context& context = {});

  /// A table that can be read once, and whose buffers are borrowed. Moves `stream`, also if it throws.
  static File open(ArrowArrayStream* stream);

  /// Describes the batches of a scan with no options, as a struct. The caller releases `out`.
  void export_schema(ArrowSchema* out) const;

  /// Nothing where only a scan could tell.
  std::optional<std::uint64_t> num_rows() const;

  /// `column` may reach into structs, as in "trip.fare". Those of many files are merged, which may have to open them.
  ColumnStatistics statistics(std::string_view column) const;
  ColumnStatistics statistics_at(const ColumnPath& column) const;

  /// The table taken apart by file, in order. It opens none of them. A single file is its own only part.
  std::vector<Part> parts() const;

  /// Checks names and types, and reads nothing yet. The scan may outlive this File.
  [[nodiscard]] Scan scan(ScanOptions options = {}, Context context = {}) const;

  /// Reads the rows with these numbers, in this order and with any repeats. A row past the end is kInvalidArgument.
  /// `out` gets a stream that the caller releases, and that holds only its own rows. They are one batch, unless there
  /// are none or they would overflow it. `columns` is as in ScanOptions.
  ///
  /// The table keeps what it has parsed for later requests, within the option `cache_bytes`. That memory is not the
  /// context's, and is freed with the last copy of this File and of its scans.
  void take(std::span<const std::uint64_t> rows, ArrowArrayStream* out,
            std::optional<std::vector<std::string>> columns = {}, Context context = {}) const;

  /// The library's own, and no part of the API.
  struct TAILRACE_LOCAL State;

 private:
  friend struct Access;
  explicit File(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

/// One file of a table.
struct Part {
  /// Its rows, in the whole table's schema.
  File file;
  std::string path;
  /// Nothing for a stream.
  std::optional<std::uint64_t> bytes;
  /// The columns that its `key=value` folders give, outermost first.
  std::vector<std::pair<std::string, Literal>> keys;
};

}  // namespace tailrace
