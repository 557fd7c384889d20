// What a scan reads: a list of fragments that share one schema.
#pragma once

#include <memory>
#include <optional>

#include "run/scheduler.h"
#include "scan/input.h"

namespace tailrace {

/// A table's rows are those of its fragments, in order. A fragment is one file or stream, and is opened only when it is
/// needed. Thread-safe, and its contents never change: a fragment whose file has changed throws kIo.
class Table {
 public:
  virtual ~Table() = default;

  /// With each field in its declared form.
  virtual const Field& schema() const = 0;

  virtual size_t fragment_count() const = 0;

  /// The fragment's rows, if they are known without opening it.
  virtual std::optional<uint64_t> known_rows(size_t fragment) const = 0;

  /// If every row of the fragment is known, without opening it, to have one value in `column` (a partition's key, or
  /// null), the statistics of one such row.
  virtual std::optional<Statistics> constant(size_t /*fragment*/, const ColumnPath& /*column*/) const {
    return std::nullopt;
  }

  /// Starts to fetch what open() will read, and does not wait. The caller holds the result until it has called open().
  /// Returns null if there is nothing to wait for. A failure is left for open() to report.
  virtual Lease fetch_footer(size_t /*fragment*/, Fetcher&) const { return nullptr; }

  /// The fragment as an input of schema(), with its rows numbered from 0.
  virtual InputPtr open(size_t fragment, Scheduler& scheduler) const = 0;
};

using TablePtr = std::shared_ptr<const Table>;

/// A table whose one fragment is `input`.
TablePtr single_fragment(InputPtr input);

/// The rows of all fragments, if each one's are known.
std::optional<uint64_t> known_rows(const Table& table);

}  // namespace tailrace
