// A scan: which rows and columns of a table are wanted, and the stream of batches that results.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "run/scheduler.h"
#include "scan/table.h"

namespace tailrace {

class Filter;
class SplitSource;

/// Row numbers in strictly ascending order.
using RowNumbers = std::shared_ptr<const std::vector<uint64_t>>;

/// `rows`, `row_range` and `deleted_rows` apply first, then `where`, `offset`, `limit` and `fill_null`.
struct ScanSpec {
  /// Names, which may reach into structs with dots. Absent means every column.
  std::optional<std::vector<std::string>> columns;
  std::vector<std::string> exclude;

  /// In place of `columns`.
  std::optional<std::vector<ColumnPath>> column_paths;

  /// Bound to the input's schema. `prune` only skips what statistics rule out.
  std::shared_ptr<const Filter> where;
  std::shared_ptr<const Filter> prune;

  RowNumbers rows;
  RowNumbers deleted_rows;
  RowRange row_range = kAllRows;
  /// A plan without `where` or `prune` makes this 0, and narrows `row_range` instead.
  uint64_t offset = 0;
  std::optional<uint64_t> limit;

  /// For a column of the result, a function from its field to the array of one row that replaces its nulls.
  std::vector<std::pair<std::string, std::function<ArrayPtr(const Field&)>>> fill_null;

  /// If not empty, the name of a last column that holds each row's number in the input.
  std::string row_index_column;

  /// Batches have this many rows, but for the last and for those that would be too large. 0 cuts by bytes alone.
  uint64_t batch_rows = 0;

  /// Whether the result may lack some of the input's rows.
  bool may_leave_rows_out() const {
    return where || prune || rows || deleted_rows || counts_rows() || row_range != kAllRows;
  }

  /// Whether a row's fate depends on how many came before it, so that splits cannot be read apart.
  bool counts_rows() const { return limit || offset != 0; }

  /// How many rows must pass the filter before the scan can end.
  uint64_t most_matches() const { return saturating_add(offset, limit.value_or(UINT64_MAX)); }

  /// Whether it asks for particular rows, for particular values, or for one short page of rows.
  bool is_lookup() const;

  /// As in InputRequest.
  std::shared_ptr<LookupCache> cache = nullptr;

  /// Only tests and benchmarks change these.
  SplitRules split_rules = {};
};

/// Batches in the input's order. Splits are read and filtered ahead on the scheduler's threads; decoding the result is
/// left to the consumer. Used by one thread at a time. Destroying it stops the work.
class BatchStream {
 public:
  virtual ~BatchStream() = default;

  /// A batch with at least one row, or nothing at the end.
  virtual std::optional<Batch> next() = 0;
};

/// A ScanSpec checked against a table. Immutable and thread-safe; copies share their state.
class ScanPlan {
 public:
  /// Reads nothing. Throws kInvalidArgument for a wrong name or row number, and kUnsupported for a column of such a
  /// type.
  ScanPlan(TablePtr table, ScanSpec spec);
  ScanPlan(InputPtr input, ScanSpec spec) : ScanPlan(single_fragment(std::move(input)), std::move(spec)) {}

  const TablePtr& table() const;
  const ScanSpec& spec() const;

  /// Of the result, with each field in its declared form.
  const Field& schema() const;

  /// How many of the table's rows a run will pass, kept or not, if that is known.
  std::optional<uint64_t> rows_to_pass() const;

  /// The splits of a new run, for several streams to share.
  std::shared_ptr<SplitSource> source(RowRange part = kAllRows) const;

  /// Starts the scan from the beginning, over the rows of the input that lie in `part`.
  /// `scheduler` must outlive the stream. The offset and the limit apply to each stream by itself.
  std::unique_ptr<BatchStream> start(Scheduler& scheduler, RowRange part = kAllRows) const;

  /// The rows of the result. Reads only what the filter needs.
  uint64_t count(Scheduler& scheduler) const;

  /// The ranges of input rows that selection and pruning leave, each one split, to be given to start().
  /// A single input of unknown length is one range.
  std::vector<RowRange> splits(Scheduler& scheduler) const;

  struct State;

 private:
  std::shared_ptr<const State> state_;
};

}  // namespace tailrace
