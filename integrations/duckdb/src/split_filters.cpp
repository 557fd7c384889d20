#include "split_filters.h"

#include "column_reader.h"
#include "duckdb/execution/expression_executor.hpp"
#include "duckdb/storage/table/column_segment.hpp"
#include "expressions.h"

namespace tailrace::duck {
namespace {

// Dropping rows makes the other columns dearer to decode per row, so an optional filter must drop enough to pay. The
// library's tests cost far less than DuckDB's.
constexpr double kMostKeptByLibrary = 0.8;
constexpr double kMostKeptByDuckDb = 0.5;

/// A filter that DuckDB evaluates, a vector at a time.
class VectorTest {
 public:
  VectorTest(ClientContext& client, const duckdb::ExpressionFilter& filter, const LogicalType& type)
      : state_(duckdb::TableFilterState::Initialize(client, filter)), values_(client, type) {}

  /// Calls `fill(begin, count, vector)` for each vector of `rows` rows, and then `keep(row)` for those that pass.
  template <class Fill, class Keep>
  void run(idx_t rows, const Fill& fill, const Keep& keep) {
    for (idx_t begin = 0; begin < rows; begin += STANDARD_VECTOR_SIZE) {
      const idx_t count = std::min<idx_t>(STANDARD_VECTOR_SIZE, rows - begin);
      duckdb::Vector& values = values_.fresh();
      fill(begin, count, values);
      duckdb::SelectionVector passed;
      idx_t passed_count = count;
      duckdb::ColumnSegment::FilterSelection(passed, values, *state_, count, passed_count);
      for (idx_t i = 0; i < passed_count; ++i) keep(begin + passed.get_index(i));
    }
  }

 private:
  duckdb::unique_ptr<duckdb::TableFilterState> state_;
  ScratchVector values_;
};

/// Lets the library choose what is tested, which for a dictionary is each entry once.
EngineFilter test_of_values(ClientContext& client, const EngineRun& run, const ScanColumn& column,
                            const duckdb::ExpressionFilter& filter) {
  const auto test = std::make_shared<VectorTest>(client, filter, column.type);
  const auto importer = std::make_shared<VectorImporter>(client, column);
  bool keeps_nulls = false;
  const auto fill_null = [](idx_t, idx_t, duckdb::Vector& out) {
    duckdb::ConstantVector::SetNull(out, duckdb::count_t(1));
    out.Flatten();
  };
  test->run(1, fill_null, [&](idx_t) { keeps_nulls = true; });

  const auto mark = [test, importer](ArrowArray* array, uint64_t* words) {
    const SharedArrow values = share_arrow(array);
    test->run(
        values->arrow_array.length,
        [&](idx_t begin, idx_t count, duckdb::Vector& out) { importer->import(values, begin, count, out); },
        [&](idx_t row) { words[row / 64] |= uint64_t{1} << row % 64; });
  };
  return run.filter(*column.slot, mark, keeps_nulls);
}

/// Tests just the rows that are left, as DuckDB would be given them.
std::function<void(EngineSplit&)> test_of_rows(ClientContext& client, const SharedScan& scan, const ScanColumn& column,
                                               const duckdb::ExpressionFilter& filter) {
  const auto test = std::make_shared<VectorTest>(client, filter, column.type);
  const auto reader = std::make_shared<ColumnReader>(client, column, scan.file_names);
  return [test, reader](EngineSplit& split) {
    std::vector<uint32_t> kept;
    reader->restart();
    test->run(
        split.size(), [&](idx_t begin, idx_t count, duckdb::Vector& out) { reader->read(split, begin, count, out); },
        [&](idx_t row) { kept.push_back(static_cast<uint32_t>(row)); });
    split.keep(kept);
  };
}

std::function<void(EngineSplit&)> keeping(EngineFilter filter) {
  return [filter = std::move(filter)](EngineSplit& split) { split.keep(filter); };
}

}  // namespace

SplitFilters::SplitFilters(ClientContext& client, const SharedScan& scan)
    : client_(client), scan_(scan), bounds_{.most_kept = kMostKeptByLibrary} {
  for (const LaterFilter& filter : scan.pushdown.later) {
    (filter.is_optional ? optional_ : required_).push_back(make_step(filter));
  }
}

SplitFilters::Step SplitFilters::make_step(const LaterFilter& filter) const {
  if (filter.translated) return {keeping(scan_.run.filter(*filter.translated)), kMostKeptByLibrary};
  const ScanColumn& column = scan_.pushdown.columns[filter.column];
  // An error must not come from a value that no wanted row has.
  const bool may_throw = filter.original->expr->CanThrow() || column.is_cast();
  const bool is_plain = !column.generated && !column.type.IsNested() && !column.arrow->HasExtension();
  return {.apply = is_plain && !may_throw ? keeping(test_of_values(client_, scan_.run, column, *filter.original))
                                          : test_of_rows(client_, scan_, column, *filter.original),
          .most_kept = filter.is_optional ? kMostKeptByDuckDb : 1,
          .last_kept = kMostKeptByDuckDb};
}

bool SplitFilters::update_bounds() {
  std::vector<Expr> bounds;
  for (const LaterFilter& filter : scan_.pushdown.moving) {
    const ScanColumn& column = scan_.pushdown.columns[filter.column];
    if (auto bound = translate(client_, *scan_.table, column, *filter.original->expr)) bounds.push_back(*bound);
  }
  if (bounds.empty()) return false;
  const Expr all = Expr::all_of(bounds);
  scan_.run.prune(all);
  bounds_.apply = keeping(scan_.run.filter(all));
  return true;
}

void SplitFilters::run(Step& step, EngineSplit& split) {
  const uint64_t rows = split.size();
  if (rows == 0 || !step.backoff.should_try()) return;
  step.apply(split);
  step.last_kept = static_cast<double>(split.size()) / static_cast<double>(rows);
  step.backoff.record(step.last_kept <= step.most_kept);
}

void SplitFilters::apply_bounds(EngineSplit& split) {
  if (bounds_.apply) run(bounds_, split);
}

void SplitFilters::apply(EngineSplit& split) {
  apply_bounds(split);
  std::ranges::stable_sort(optional_, {}, &Step::last_kept);
  for (Step& step : optional_) run(step, split);
  for (Step& step : required_) run(step, split);
}

}  // namespace tailrace::duck
