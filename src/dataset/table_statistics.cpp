#include "dataset/table_statistics.h"

#include "dataset/files_ahead.h"

namespace tailrace {
namespace {

/// The least, or the greatest, of the fragments' bounds.
template <class IsBeyond>
class OuterBound {
 public:
  void add(const Scalar& bound, bool is_exact) {
    is_unknown_ = is_unknown_ || !is_known(bound);
    if (is_unknown_) return;
    if (!is_known(bound_) || IsBeyond()(bound, bound_)) {
      bound_ = bound;
      is_exact_ = is_exact;
    } else if (bound == bound_) {
      is_exact_ = is_exact_ || is_exact;
    }
  }

  Scalar bound() const { return is_unknown_ ? Scalar() : bound_; }
  bool is_exact() const { return !is_unknown_ && is_exact_; }

 private:
  Scalar bound_;
  bool is_exact_ = false;
  bool is_unknown_ = false;
};

class StatisticsMerger {
 public:
  void add(Statistics part, std::optional<uint64_t> rows) {
    if (rows == 0U) return;
    const bool is_all_null = rows && part.null_count == rows;
    if (is_all_null) part.nan_count = 0;
    add_count(null_count_, part.null_count);
    add_count(nan_count_, part.nan_count);
    const bool has_no_value = rows && part.null_count.value_or(0) + part.nan_count.value_or(0) == *rows;
    if (has_no_value) return;
    min_.add(part.min, part.min_is_exact);
    max_.add(part.max, part.max_is_exact);
  }

  Statistics result() const {
    return {.min = min_.bound(),
            .max = max_.bound(),
            .null_count = null_count_,
            .nan_count = nan_count_,
            .min_is_exact = min_.is_exact(),
            .max_is_exact = max_.is_exact()};
  }

 private:
  static void add_count(std::optional<uint64_t>& total, std::optional<uint64_t> count) {
    total = total && count ? std::optional(*total + *count) : std::nullopt;
  }

  OuterBound<std::less<Scalar>> min_;
  OuterBound<std::greater<Scalar>> max_;
  std::optional<uint64_t> null_count_ = 0;
  std::optional<uint64_t> nan_count_ = 0;
};

}  // namespace

Statistics table_statistics(const Table& table, const ColumnPath& column, Scheduler& scheduler) {
  return table_statistics(table, std::span(&column, 1), scheduler).front();
}

std::vector<Statistics> table_statistics(const Table& table, std::span<const ColumnPath> columns,
                                         Scheduler& scheduler) {
  std::vector<Statistics> results;
  results.reserve(columns.size());
  if (table.fragment_count() == 1) {
    const InputPtr input = table.open(0, scheduler);
    for (const ColumnPath& column : columns) results.push_back(input->statistics(column));
    return results;
  }

  const auto is_known_unopened = [&](size_t i) {
    const auto is_constant = [&](const ColumnPath& column) { return table.constant(i, column).has_value(); };
    return table.known_rows(i) && std::ranges::all_of(columns, is_constant);
  };
  Fetcher& fetcher = scheduler.run().fetcher();
  FilesAhead ahead(table.fragment_count(), fetcher,
                   [&](size_t i) { return is_known_unopened(i) ? nullptr : table.fetch_footer(i, fetcher); });
  std::vector<StatisticsMerger> mergers(columns.size());
  for (size_t i = 0; i < table.fragment_count(); ++i) {
    scheduler.check_cancelled();
    const Lease footer = ahead.next();
    const InputPtr input = is_known_unopened(i) ? nullptr : table.open(i, scheduler);
    const std::optional<uint64_t> rows = input ? input->num_rows() : table.known_rows(i);
    for (size_t column = 0; column < columns.size(); ++column) {
      const ColumnPath& path = columns[column];
      mergers[column].add(input ? input->statistics(path) : repeated(*table.constant(i, path), *rows), rows);
    }
  }
  for (const StatisticsMerger& merger : mergers) results.push_back(merger.result());
  return results;
}

Statistics repeated(Statistics one_row, uint64_t rows) {
  if (one_row.null_count) *one_row.null_count *= rows;
  if (one_row.nan_count) *one_row.nan_count *= rows;
  return one_row;
}

}  // namespace tailrace
