// Choosing a table's rows and columns, and reading them as Arrow batches.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tailrace/arrow_abi.h"
#include "tailrace/context.h"
#include "tailrace/export.h"
#include "tailrace/expr.h"

namespace tailrace {

/// How strings and binary values are laid out in Arrow.
enum class StringLayout {
  kOffsets = 1,  ///< Utf8 and Binary. Batches are cut before an offset would overflow.
  kLarge,        ///< LargeUtf8 and LargeBinary.
  kViews,        ///< Utf8View and BinaryView.
};

/// `rows`, `row_range` and `deleted_rows` apply first, then `where`, `offset`, `limit`, `fill_null` and `rename`.
/// Rows are numbered from 0 within the file, and come in the file's order.
struct ScanOptions {
  /// Names, which may reach into structs, as in "trip.fare". Absent means every column.
  std::optional<std::vector<std::string>> columns;
  /// Columns to leave out of those.
  std::vector<std::string> exclude;
  /// Pairs of a column of the result and its new name. All other options use the old names.
  std::vector<std::pair<std::string, std::string>> rename;

  std::optional<Expr> where;
  /// Skips the rows that statistics rule out, but tests none of the others. For engines that filter again.
  std::optional<Expr> prune;

  /// Only these rows, in strictly ascending order.
  std::optional<std::vector<std::uint64_t>> rows;
  /// Only the rows from the first number up to, but not including, the second.
  std::optional<std::pair<std::uint64_t, std::uint64_t>> row_range;
  /// None of these rows, in strictly ascending order.
  std::vector<std::uint64_t> deleted_rows;
  /// How many rows to pass over. Without `where` or `prune`, they are not read.
  std::uint64_t offset = 0;
  std::optional<std::uint64_t> limit;

  /// If not empty, the name of a last column, of uint64, that holds each row's number.
  std::string row_index_column;
  /// For a column of the result, the value that replaces its nulls.
  std::vector<std::pair<std::string, Literal>> fill_null;

  StringLayout strings = StringLayout::kOffsets;
  /// Columns of the result that are Arrow dictionaries, besides those that were written as such.
  std::vector<std::string> dictionaries;
  /// Batches have this many rows, but for the last and for those that would be too large. 0 cuts by bytes alone.
  std::uint64_t batch_rows = 0;

  /// In place of `columns`, the same by their indices. These also tell apart columns that share a name.
  std::optional<std::vector<ColumnPath>> column_paths;
};

/// The file's rows from `begin` up to, but not including, `end`. It may be sent to another machine, and read there by
/// an equal scan.
struct Split {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
};

/// Totals over all that a scan and its copies have done so far.
struct Metrics {
  std::uint64_t bytes_read = 0;
  std::uint64_t read_requests = 0;
  std::uint64_t splits_read = 0;
  std::uint64_t splits_pruned = 0;
  std::uint64_t segments_decoded = 0;
  /// The most that was held from the allocator at once. Batches count until they are released.
  std::uint64_t peak_bytes = 0;
};

/// The batches of one run of a scan, in order. Used by one thread at a time.
/// It reads nothing before the first batch is asked for. Destroying it stops the work and waits for its tasks.
class TAILRACE_API Reader {
 public:
  Reader(Reader&&) noexcept;
  Reader& operator=(Reader&&) noexcept;
  ~Reader();

  /// Fills `out` with a struct array of at least one row, which the caller must release and which may outlive
  /// everything else. At the end, marks `out` released and returns false. A failure is thrown again by later calls.
  bool next(ArrowArray* out);

  /// Hands the remaining batches to a consumer, to whom failures come as errno values and text.
  void export_stream(ArrowArrayStream* out) &&;

 private:
  friend class Scan;
  friend class ScanRun;
  struct TAILRACE_LOCAL State;
  explicit Reader(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

/// One run of a scan, whose splits a host's threads take in turn. They share one memory limit, and the requests for
/// later splits run ahead of all of them. Copies share their state and are safe to use from any thread.
class TAILRACE_API ScanRun {
 public:
  /// A reader of one split, which runs on the thread that calls its next() alone.
  struct Claim {
    /// Counts up from 0 in the order of the table's rows.
    std::uint64_t index = 0;
    Reader reader;
  };

  /// Takes the next split that selection and pruning leave, or nothing at the end. There is only one if the scan
  /// has a limit, or both a filter and an offset.
  std::optional<Claim> claim() const;

  /// From now on, also skips the rows that statistics rule out for `condition`, which replaces any that was given here
  /// before. It is for bounds that move while a query runs, such as that of a top-N. No row is tested against it.
  void prune(const Expr& condition) const;

  /// The rows that the claims have passed, kept or not.
  Progress progress() const;

 private:
  friend class Scan;
  struct TAILRACE_LOCAL State;
  explicit ScanRun(std::shared_ptr<State> state) : state_(std::move(state)) {}

  std::shared_ptr<State> state_;
};

/// A plan to read part of a File. Immutable; copies share their state and are safe to use from any thread.
class TAILRACE_API Scan {
 public:
  /// Describes the batches, as a struct. The caller releases `out`.
  void export_schema(ArrowSchema* out) const;

  /// The same scan in the layouts that `requested` has for strings, lists, decimals and dictionaries. A column for
  /// which it asks other values, such as another integer type, stays as it is. `requested` is read, not moved.
  [[nodiscard]] Scan with_layouts(const ArrowSchema& requested) const;

  /// The same scan under another context. Its work still adds to the same metrics.
  [[nodiscard]] Scan with_context(Context context) const;

  /// Runs the whole scan from its start, on the context's threads.
  [[nodiscard]] Reader read() const;

  /// Starts a run for a host's own threads. Unlike splits(), it opens no file before its turn is near.
  [[nodiscard]] ScanRun start() const;

  /// The parts of the file that selection and pruning leave, in order. Reading each gives the rows of read().
  /// There is at most one with a limit, with both a filter and an offset, or for an input of unknown length.
  [[nodiscard]] std::vector<Split> splits() const;

  /// Runs one split, on the thread that calls next() alone. Any number of threads may each read one at once, and
  /// they share the memory limit, dictionaries and zone maps.
  [[nodiscard]] Reader read(const Split& split) const;

  /// The rows of the result. Reads only what the filter needs.
  std::uint64_t count() const;

  Metrics metrics() const;

  /// The library's own, and no part of the API.
  struct TAILRACE_LOCAL State;

 private:
  friend struct Access;
  explicit Scan(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

}  // namespace tailrace
