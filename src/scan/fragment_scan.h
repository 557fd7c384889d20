#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "base/lazy.h"
#include "expr/pruner.h"
#include "run/fetcher.h"
#include "scan/input.h"

namespace tailrace {

/// An open fragment as one scan sees it: where its splits end, and what is known of its rows. Thread-safe.
class FragmentScan {
 public:
  /// How much of the fragment's ZoneIndex a pruner is shown. Each takes in those before it.
  enum class Depth : uint8_t { kFooter, kIndex, kProbes };

  FragmentScan(const Input& input, InputRequest request, SplitRules rules);

  const InputScan& input() const { return *scan_; }
  std::optional<uint64_t> num_rows() const { return num_rows_; }

  /// Whether it is read in order, so that only its cursor can tell where splits end.
  bool is_sequential() const { return !spans(); }

  /// Whether its file takes requests without blocking, so that it pays to make them early.
  bool reads_ahead() const;

  /// The part of `rows` that lies in the split where they start. All of them, if the fragment is sequential.
  RowRange first_split(RowRange rows) const;

  /// Whether readers in different processes should not part the rows before `row` from those after.
  bool is_indivisible_at(uint64_t row) const;

  /// The splits that lie wholly in `rows`.
  uint64_t count_splits_within(RowRange rows) const;

  Verdicts judge(const Pruner& pruner, RowRange rows, Depth depth) const;

  /// The bytes that judging `rows` reads at `depth`, beyond those of lesser depths.
  std::vector<Extent> evidence_extents(const Pruner& pruner, RowRange rows, Depth depth) const;

  /// Asks for the bytes of `rows` in the request's `columns`.
  Lease fetch(Fetcher& fetcher, std::span<const size_t> columns, const Selection& rows) const;

 private:
  struct Spans {
    std::vector<uint64_t> ends;
    std::vector<RowRange> indivisible;
  };

  const std::optional<Spans>& spans() const;

  std::shared_ptr<const InputScan> scan_;
  std::optional<uint64_t> num_rows_;
  SplitRules rules_;
  Lazy<std::optional<Spans>> spans_;  // A fragment that its footer rules out never needs them.
};

/// Walks once over every split of an input, for work that has neither a selection nor a filter.
class SplitWalker {
 public:
  SplitWalker(const Input& input, std::vector<ColumnPath> columns);

  std::optional<InputSplit> next();

 private:
  FragmentScan fragment_;
  std::unique_ptr<SplitCursor> cursor_;
  RowRange remaining_;
};

}  // namespace tailrace
