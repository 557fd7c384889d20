// Opening a table, and what is known of it before a scan.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "tailrace/arrow_abi.h"
#include "tailrace/context.h"
#include "tailrace/export.h"
#include "tailrace/expr.h"
#include "tailrace/io.h"
#include "tailrace/options.h"
#include "tailrace/scan.h"

namespace tailrace {

/// What a file records about a whole column. What is absent or null is unknown.
struct ColumnStatistics {
  /// Bounds on the values that are neither null nor NaN. They need not occur: long strings are cut short.
  Literal min;
  Literal max;
  std::optional<std::uint64_t> null_count;
  std::optional<std::uint64_t> nan_count;
};

/// An open table. Immutable, so it can be cached; copies share their state and are safe to use from any thread.
class TAILRACE_API File {
 public:
  /// Opens Vortex or Arrow IPC, told apart by content. Reads the footer only, so damage inside a column surfaces when
  /// a scan reaches it. A folder or a glob is one table of all its files.
  static File open(const std::string& path, const Options& options = {});
  static File open(std::shared_ptr<const Source> source, const Options& options = {});

  /// A table that can be read once, and whose buffers are borrowed. Moves `stream`, also if it throws.
  static File open(ArrowArrayStream* stream);

  /// Describes the batches of a scan with no options, as a struct. The caller releases `out`.
  void export_schema(ArrowSchema* out) const;

  /// Nothing where only a scan could tell.
  std::optional<std::uint64_t> num_rows() const;

  /// `column` may reach into structs, as in "trip.fare".
  ColumnStatistics statistics(std::string_view column) const;

  /// Checks names and types, and reads nothing yet. The scan may outlive this File.
  [[nodiscard]] Scan scan(ScanOptions options = {}, Context context = {}) const;

  /// The library's own, and no part of the API.
  struct TAILRACE_LOCAL State;

 private:
  friend struct Access;
  explicit File(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

}  // namespace tailrace
