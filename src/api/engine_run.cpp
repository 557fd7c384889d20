#include "api/engine_run.h"

#include <mutex>

#include "api/access.h"
#include "api/engine_columns.h"
#include "array/operators.h"
#include "array/value_test.h"
#include "arrow/c_array.h"
#include "base/assert.h"
#include "expr/bind.h"
#include "scan/split_order.h"
#include "scan/split_source.h"

namespace tailrace {
namespace {

class HostValueTest final : public ValueTest {
 public:
  HostValueTest(Field field, EngineRun::MarkValues mark) : ValueTest(std::move(field)), mark_(std::move(mark)) {}

  Bitmap matches(const Column& values) const override {
    Bitmap marks(values.size, false);
    if (values.size == 0) return marks;
    ArrowArray exported;
    export_array(values, field(), &exported);
    mark_(&exported, marks.words());
    return marks;
  }

 private:
  EngineRun::MarkValues mark_;
};

}  // namespace

struct EngineFilter::State {
  /// `columns` has an array for each of the scan's.
  std::function<Selection(std::span<const ArrayPtr> columns, const Selection& rows)> apply;
};

struct EngineRun::State {
  State(const Scan::State& scan, Numbering numbering)
      : plan(scan.plan),
        run(std::make_shared<Run>(scan.context, scan.counters)),
        // A part that ends short of the last possible row makes the planner number the rows.
        source(plan.source(numbering == Numbering::kNone ? kAllRows : RowRange{0, kAllRows.end - 1})) {
    for (const Field& column : plan.schema().type->fields) forms.push_back(engine_form(column));
  }

  /// One of the columns that were asked of the input, which names itself in errors.
  ArrayPtr placed_column(const OpenSplit& split, size_t requested) const {
    return with_error_place(split.input.columns[requested], source->plan().places[requested]);
  }

  Selection apply_where(const OpenSplit& split) const {
    if (!split.needs_filter) return split.rows;
    std::vector<ArrayPtr> arrays;
    for (const size_t requested : source->plan().filter_sources) arrays.push_back(placed_column(split, requested));
    Selection rows = plan.spec().where->apply(arrays, split.rows);
    source->count_match(!rows.empty());
    return rows;
  }

  std::vector<ArrayPtr> result_columns(const OpenSplit& split) const {
    std::vector<ArrayPtr> columns;
    for (const size_t requested : source->plan().result_sources) columns.push_back(placed_column(split, requested));
    return columns;
  }

  /// The scan's column that holds the table's `path`, and the rest of the path from there.
  std::pair<size_t, ColumnPath> locate(const ColumnPath& path) const {
    const ScanPlan::State& checked = source->plan();
    for (size_t column = 0; column < checked.result_sources.size(); ++column) {
      const ColumnPath& outer = checked.request.columns[checked.result_sources[column]];
      const auto [outer_end, rest] = std::ranges::mismatch(outer, path);
      if (outer_end == outer.end()) return {column, ColumnPath(rest, path.end())};
    }
    fail(ErrorCode::kInvalidArgument, "the filter has the column \"{}\", which the scan does not",
         field_at(plan.table()->schema(), path).name);
  }

  /// Needs the lock.
  std::optional<OpenSplit> next_split() {
    Scheduler scheduler(run, 1);
    if (!ranges) return source->next(scheduler);
    while (true) {
      if (std::optional<OpenSplit> split = range_source ? range_source->next(scheduler) : std::nullopt) return split;
      if (ranges->empty()) return std::nullopt;
      range_source = plan.source(ranges->front());
      range_source->prune_by(late_pruner);
      ranges->pop_front();
    }
  }

  const ScanPlan plan;
  const std::shared_ptr<Run> run;
  const std::shared_ptr<SplitSource> source;
  std::vector<Field> forms;

  std::mutex mutex;
  uint64_t claims = 0;
  PrunerPtr late_pruner;
  // If the splits have been put in an order, the ranges that are left, and the source of the one under way.
  std::optional<std::deque<RowRange>> ranges;
  std::shared_ptr<SplitSource> range_source;
  std::atomic<uint64_t> rows_passed = 0;
  std::atomic<bool> has_ended = false;  // No split counts the rows that were left out after the last.
};

struct EngineSplit::State {
  std::shared_ptr<const EngineRun::State> run;
  uint64_t index;
  OpenSplit open;
  Lease results;
  std::vector<ArrayPtr> columns;

  const std::shared_ptr<Resources>& resources() const { return run->run->resources(); }
};

EngineSplit::EngineSplit(std::unique_ptr<State> state) : state_(std::move(state)) {}
EngineSplit::EngineSplit(EngineSplit&&) noexcept = default;
EngineSplit& EngineSplit::operator=(EngineSplit&&) noexcept = default;
EngineSplit::~EngineSplit() = default;

uint64_t EngineSplit::index() const { return state_->index; }
uint64_t EngineSplit::size() const { return state_->open.rows.size(); }

void EngineSplit::keep(const EngineFilter& filter) {
  const ResourceScope scope(state_->resources());
  Selection& rows = state_->open.rows;
  if (!rows.empty()) rows = filter.state().apply(state_->columns, rows);
}

void EngineSplit::keep(std::span<const uint32_t> positions) {
  const ResourceScope scope(state_->resources());
  Vector<uint32_t> offsets;
  offsets.append(positions);
  state_->open.rows = state_->open.rows.pick(Selection::from_offsets(0, std::move(offsets)));
}

void EngineSplit::drop_first(uint64_t count) { state_->open.rows = state_->open.rows.slice(count, size() - count); }

void EngineSplit::decode(size_t column, uint64_t begin, uint64_t count, ArrowArray* out) const {
  TAILRACE_ASSERT(count > 0 && begin + count <= size());
  const ResourceScope scope(state_->resources());
  const Field& form = state_->run->forms[column];
  const ArrayPtr array = in_engine_type(state_->columns[column], form);
  export_array(tailrace::decode(*array, state_->open.rows.slice(begin, count), form), form, out);
}

std::optional<EngineCodes> EngineSplit::coded(size_t column, uint64_t begin, uint64_t count) const {
  TAILRACE_ASSERT(count > 0 && begin + count <= size());
  const ResourceScope scope(state_->resources());
  const Field& form = state_->run->forms[column];
  std::optional<Coded> found =
      in_engine_type(state_->columns[column], form)->coded(state_->open.rows.slice(begin, count), form);
  if (!found) return std::nullopt;

  const auto rows = std::make_shared<Coded>(*std::move(found));
  const Dictionary& dictionary = *rows->dictionary;
  bool has_nulls = false;
  rows->validity.view().for_each(false, [&](uint64_t row) {
    rows->codes[row] = dictionary.values.size;
    has_nulls = true;
  });
  return EngineCodes{.dictionary_id = dictionary.id,
                     .entry_count = dictionary.values.size,
                     .export_entries = [entries = rows->dictionary, run = state_->run, column](
                                           ArrowArray* out) { export_array(entries->values, run->forms[column], out); },
                     .codes = rows->codes,
                     .has_nulls = has_nulls,
                     .owner = rows};
}

void EngineSplit::number_rows(uint64_t begin, int64_t first, std::span<int64_t> out) const {
  const Selection rows = state_->open.rows.slice(begin, out.size()).plus(state_->open.input.rows.begin + first);
  for (size_t i = 0; i < out.size(); ++i) out[i] = static_cast<int64_t>(rows[i]);
}

uint64_t EngineSplit::first_row_of_file() const { return state_->open.first_row; }

size_t EngineSplit::file_index() const {
  Scheduler scheduler(state_->run->run, 1);
  return state_->run->source->plan().numbering.fragment_at(first_row_of_file() + state_->open.input.rows.begin,
                                                           scheduler);
}

EngineRun::EngineRun(const Scan& scan, Numbering numbering)
    : state_(std::make_shared<State>(Access::state(scan), numbering)) {
  [[maybe_unused]] const ScanSpec& spec = state_->plan.spec();
  TAILRACE_ASSERT(!spec.limit && spec.fill_null.empty() && spec.row_index_column.empty());
}

std::optional<EngineSplit> EngineRun::claim() const {
  const ResourceScope scope(state_->run->resources());
  std::unique_lock lock(state_->mutex);
  std::optional<OpenSplit> open = state_->next_split();
  if (!open) {
    state_->has_ended = true;
    return std::nullopt;
  }
  const uint64_t index = state_->claims++;
  lock.unlock();

  state_->rows_passed += open->rows_passed;
  ++current_counters().splits;
  open->rows = state_->apply_where(*open);
  Lease results;
  if (!open->has_results) {
    const Selection in_file = open->rows.plus(open->input.rows.begin);
    results = open->fragment->fetch(state_->run->fetcher(), state_->source->plan().result_sources, in_file);
  }
  std::vector<ArrayPtr> columns = state_->result_columns(*open);
  open->input.columns.clear();  // Frees what only the filter has read.
  return EngineSplit(std::make_unique<EngineSplit::State>(
      EngineSplit::State{state_, index, *std::move(open), std::move(results), std::move(columns)}));
}

void EngineRun::prune(const Expr& condition) const {
  const ResourceScope scope(state_->run->resources());
  const PrunerPtr pruner = bind_filter(condition, state_->plan.table()->schema())->pruner();
  const std::lock_guard lock(state_->mutex);
  state_->late_pruner = pruner;
  (state_->range_source ? state_->range_source : state_->source)->prune_by(pruner);
}

void EngineRun::start_at_extreme(const ColumnPath& column, bool greatest_first) {
  TAILRACE_ASSERT(state_->claims == 0);
  const ResourceScope scope(state_->run->resources());
  Scheduler scheduler(state_->run, 1);
  const auto ranges = splits_by_bound(state_->plan, state_->source->plan(), column, greatest_first, scheduler);
  if (ranges) state_->ranges.emplace(ranges->begin(), ranges->end());
}

Progress EngineRun::progress() const {
  const std::optional<uint64_t> total = state_->plan.rows_to_pass();
  return {.done = state_->has_ended && total ? *total : state_->rows_passed.load(), .total = total};
}

EngineFilter EngineRun::filter(const Expr& condition) const {
  const ResourceScope scope(state_->run->resources());
  const std::shared_ptr<const Filter> bound = bind_filter(condition, state_->plan.table()->schema());
  std::vector<std::pair<size_t, ColumnPath>> places;
  for (const ColumnPath& path : bound->columns()) places.push_back(state_->locate(path));
  const auto apply = [bound, places](std::span<const ArrayPtr> columns, const Selection& rows) {
    std::vector<ArrayPtr> arrays;
    arrays.reserve(places.size());
    for (const auto& [column, within] : places) arrays.push_back(project(columns[column], within));
    return bound->apply(arrays, rows);
  };
  return EngineFilter(std::make_shared<const EngineFilter::State>(EngineFilter::State{apply}));
}

EngineFilter EngineRun::filter(size_t column, MarkValues mark, bool keeps_nulls) const {
  Field form = state_->forms[column];
  form.form.check_precision = false;  // What lies under a null may be shown too.
  const auto test = std::make_shared<const HostValueTest>(std::move(form), std::move(mark));
  const auto apply = [test, column, keeps_nulls](std::span<const ArrayPtr> columns, const Selection& rows) {
    Bitmap marks = in_engine_type(columns[column], test->field())->test(*test, rows);
    if (Bitmap valid = columns[column]->validity(rows); !valid.empty()) {
      marks.and_with(valid.view());
      valid.invert();
      if (keeps_nulls) marks.or_with(valid.view());
    }
    return rows.filter(marks.view());
  };
  return EngineFilter(std::make_shared<const EngineFilter::State>(EngineFilter::State{apply}));
}

}  // namespace tailrace
