// A scan for a vectorised query engine, which narrows each split by filters of its own and then decodes a few thousand
// rows at a time, a column at a time. Columns come in the forms of api/engine_columns.h.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "tailrace/file.h"

namespace tailrace {

/// A further condition on the rows of an EngineRun's splits. Copies share their state.
class EngineFilter {
 public:
  struct State;
  explicit EngineFilter(std::shared_ptr<const State> state) : state_(std::move(state)) {}
  const State& state() const { return *state_; }

 private:
  std::shared_ptr<const State> state_;
};

/// Rows as a dictionary and a code for each. Constants and runs count.
struct EngineCodes {
  /// Stands for the entries, and is never used for others in this process.
  uint64_t dictionary_id = 0;
  uint64_t entry_count = 0;
  /// The entries may be null, repeated or unused.
  std::function<void(ArrowArray* out)> export_entries;
  /// Of a null row, it is `entry_count`.
  std::span<const uint32_t> codes;
  bool has_nulls = false;
  /// Keeps `codes` alive.
  std::shared_ptr<const void> owner;
};

/// The rows of one split that are still wanted. Positions count among those, and columns among the scan's.
/// Used by one thread at a time. Nothing is decoded, nor read from a local file, until it is asked for.
class EngineSplit {
 public:
  struct State;
  explicit EngineSplit(std::unique_ptr<State> state);
  EngineSplit(EngineSplit&&) noexcept;
  EngineSplit& operator=(EngineSplit&&) noexcept;
  ~EngineSplit();

  /// Counts up from 0 in the order of the claims.
  uint64_t index() const;

  /// May be 0.
  uint64_t size() const;

  void keep(const EngineFilter& filter);
  /// `positions` ascend.
  void keep(std::span<const uint32_t> positions);
  void drop_first(uint64_t count);

  /// Fills `out` with `count` rows, at least one, from the position `begin` on. The caller releases it.
  void decode(size_t column, uint64_t begin, uint64_t count, ArrowArray* out) const;

  /// The same rows as codes, if that is how they are stored and it is cheaper than decoding them.
  std::optional<EngineCodes> coded(size_t column, uint64_t begin, uint64_t count) const;

  /// Writes the numbers that rows have in their file, plus `first`, from the position `begin` on.
  void number_rows(uint64_t begin, int64_t first, std::span<int64_t> out) const;

  /// The table's number for the first row of the split's file, and that file's place in File::parts(). Both need a run
  /// that numbers its rows.
  uint64_t first_row_of_file() const;
  size_t file_index() const;

 private:
  std::unique_ptr<State> state_;
};

/// One run of a scan, as ScanRun is. The scan has no limit, fill_null or row_index_column. Thread-safe.
class EngineRun {
 public:
  enum class Numbering : bool { kNone, kAcrossFiles };

  /// Sets a bit of `words`, which are clear, for each of the values that passes. It moves `values`.
  using MarkValues = std::function<void(ArrowArray* values, uint64_t* words)>;

  EngineRun(const Scan& scan, Numbering numbering);

  /// For a top-N, before the first claim: has the splits come in the order of their bounds on one of the scan's
  /// columns, where that is cheap, and not in the table's.
  void start_at_extreme(const ColumnPath& column, bool greatest_first);

  /// Takes the next split that selection and pruning leave, and applies the scan's `where`. Nothing at the end.
  std::optional<EngineSplit> claim() const;

  /// As ScanRun's.
  void prune(const Expr& condition) const;
  Progress progress() const;

  /// `condition` names the table's columns, and only those that are in the scan's or lie within them.
  EngineFilter filter(const Expr& condition) const;

  /// A test that the engine makes. It is shown the compressed form where that is smaller, such as the entries of a
  /// dictionary, and so may see values that no wanted row has. It is called by the thread that calls keep().
  EngineFilter filter(size_t column, MarkValues mark, bool keeps_nulls) const;

  struct State;

 private:
  std::shared_ptr<State> state_;
};

}  // namespace tailrace
