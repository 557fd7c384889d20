// What a scan needs of any format that it reads.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "array/array.h"
#include "base/file_bytes.h"
#include "scan/boundaries.h"
#include "scan/zone_index.h"
#include "types/column_path.h"
#include "types/statistics.h"

namespace tailrace {

class LookupCache;

/// Consecutive rows of an input that one task scans.
struct InputSplit {
  /// Numbered within the whole input. Not empty.
  RowRange rows;

  /// One array of `rows.size()` rows for each column of the request. They should be lazy: making a split is serial,
  /// while decoding is parallel and happens only where rows are wanted.
  std::vector<ArrayPtr> columns;

  /// About how much memory the arrays hold once read.
  uint64_t stored_bytes = 0;
};

/// Walks through an input once. Used by one thread at a time; its splits outlive it.
class SplitCursor {
 public:
  virtual ~SplitCursor() = default;

  /// The next split, which lies within `wanted`, or nothing if there is none. It starts at `wanted.begin`,
  /// which is never below the end of the last split.
  virtual std::optional<InputSplit> next(RowRange wanted) = 0;
};

struct InputRequest {
  /// Distinct, though one may lie within another. May be empty, to count rows.
  std::vector<ColumnPath> columns;

  /// A split's stored_bytes should stay below this.
  uint64_t split_bytes = UINT64_MAX;

  /// If present, few rows are likely to be wanted, and the input may keep what it parses here for later requests.
  std::shared_ptr<LookupCache> cache = nullptr;
};

/// An input as one scan sees it. Thread-safe. Its cursors may share work, such as dictionaries and zone maps.
///
/// Planning has three steps, each dearer than the last: boundaries() says where splits may end, add_extents() names
/// their bytes, and a cursor gives their arrays. The first two read no values.
class InputScan : public ZoneIndex {
 public:
  /// Of the requested columns, in order, with the last at the input's end. An input that has them can be entered at any
  /// row, and its cursors give all of the rows that they are asked for as one split. Nothing for one that is read in
  /// order, whose cursors cut the splits themselves.
  virtual std::optional<std::vector<Boundary>> boundaries() const { return std::nullopt; }

  /// The file that extents refer to, if any.
  virtual const FileBytes* file() const { return nullptr; }

  /// Adds the bytes that decoding `rows` of the request's `column` would read, so that a remote file's can be fetched
  /// ahead. Each later read of file() should lie within one of them; any other read blocks for a request of its own.
  virtual void add_extents(size_t /*column*/, const Selection& /*rows*/, std::vector<Extent>&) const {}

  /// An input that can be read only once throws kInvalidArgument the second time.
  virtual std::unique_ptr<SplitCursor> cursor() const = 0;
};

/// A table in any format. Immutable and thread-safe, and always held by a shared_ptr.
class Input : public std::enable_shared_from_this<Input> {
 public:
  virtual ~Input() = default;

  /// With each field in its declared form.
  virtual const Field& schema() const = 0;

  /// Nothing where only a scan could tell.
  virtual std::optional<uint64_t> num_rows() const = 0;

  /// Of the whole column.
  virtual Statistics statistics(const ColumnPath&) const { return {}; }

  /// Reads nothing yet. The result keeps this input alive.
  virtual std::shared_ptr<const InputScan> scan(InputRequest request) const = 0;
};

using InputPtr = std::shared_ptr<const Input>;

/// Consecutive rows of every column of a schema, each a lazy array of `rows` rows.
struct Batch {
  std::vector<ArrayPtr> columns;
  uint64_t rows = 0;

  /// From a scan: about what the rows take once decoded.
  uint64_t bytes = 0;

  Batch slice(RowRange range) const;
};

/// One pass through an input from its start, used by one thread at a time.
class BatchPass {
 public:
  virtual ~BatchPass() = default;

  /// Nothing at the end. Columns that are not among those asked for may be null.
  virtual std::optional<Batch> next() = 0;

  /// Passes over as many of the next `rows` rows as need no reading, and returns their number. Without this, each split
  /// of an input costs as much as all that lie before it.
  virtual uint64_t skip(uint64_t /*rows*/) { return 0; }
};

/// Is given the indices of the top-level columns that are needed, in ascending order. Throws if the input cannot be
/// read again.
using StartPass = std::function<std::unique_ptr<BatchPass>(const std::vector<uint32_t>& columns)>;

/// An input that is read from its start, such as a stream or a text file. `start` is called for each cursor.
InputPtr sequential_input(Field schema, std::optional<uint64_t> num_rows, StartPass start);

/// An input over batches in memory.
InputPtr memory_input(Field schema, std::vector<Batch> batches);

}  // namespace tailrace
