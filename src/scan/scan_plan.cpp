#include "scan/scan_plan.h"

#include <map>
#include <set>

#include "base/search.h"
#include "expr/filter.h"
#include "scan/batcher.h"

namespace tailrace {
namespace {

using State = ScanPlan::State;

void check_row_numbers(const char* name, const RowNumbers& numbers, std::optional<uint64_t> num_rows) {
  if (!numbers || numbers->empty()) return;
  const auto wrong = std::ranges::adjacent_find(*numbers, std::greater_equal());
  if (wrong != numbers->end()) {
    fail(ErrorCode::kInvalidArgument, "{} must ascend without repeats, but {} follows {}", name, wrong[1], wrong[0]);
  }
  if (num_rows && numbers->back() >= *num_rows) {
    fail(ErrorCode::kInvalidArgument, "{} has {}, but there are only {} rows", name, numbers->back(), *num_rows);
  }
}

void check_supported(const Type& type, const std::string& column) {
  if (type.kind == Kind::kUnsupported) {
    fail(ErrorCode::kUnsupported, "column \"{}\": the type {} is not supported", column, type.description);
  }
  for (const Field& field : type.fields) check_supported(*field.type, column);
}

/// Adds columns to a plan's request, each once.
class ColumnRequests {
 public:
  explicit ColumnRequests(State& plan) : plan_(plan) {}

  size_t add(const ColumnPath& path, const Field& field) {
    const auto [entry, added] = indices_.try_emplace(path, indices_.size());
    if (added) {
      check_supported(*field.type, field.name);
      plan_.request.columns.push_back(path);
      plan_.places.push_back("column \"" + field.name + "\"");
    }
    return entry->second;
  }

 private:
  State& plan_;
  std::map<ColumnPath, size_t> indices_;
};

bool starts_with(const ColumnPath& path, const ColumnPath& start) {
  return path.size() >= start.size() && std::equal(start.begin(), start.end(), path.begin());
}

void exclude_paths(const Field& schema, const std::vector<std::string>& names, std::vector<ColumnPath>& paths) {
  const ColumnFinder finder(schema);
  std::set<ColumnPath> excluded;
  for (const std::string& name : names) {
    const ColumnPath path = at_place([] { return "exclude"; }, [&] { return finder.find(name); });
    const auto holds_it = [&](const ColumnPath& kept) { return kept != path && starts_with(path, kept); };
    if (path.size() > 1 && std::ranges::any_of(paths, holds_it)) {
      fail(ErrorCode::kInvalidArgument,
           "exclude cannot take \"{}\" out of its struct; name the other fields in columns", name);
    }
    excluded.insert(path);
  }
  std::erase_if(paths, [&](ColumnPath path) {
    while (!path.empty() && !excluded.contains(path)) path.pop_back();
    return !path.empty();
  });
}

std::vector<ColumnPath> result_paths(const Field& schema, const ScanSpec& spec) {
  std::vector<ColumnPath> paths;
  if (spec.column_paths) {
    if (spec.columns) fail(ErrorCode::kInvalidArgument, "columns cannot be given with column_paths");
    for (const ColumnPath& path : *spec.column_paths) paths.push_back(checked_path(schema, path));
  } else if (spec.columns) {
    const ColumnFinder finder(schema);
    for (const std::string& name : *spec.columns) paths.push_back(finder.find(name));
  } else {
    for (uint32_t column = 0; column < schema.type->fields.size(); ++column) paths.push_back({column});
  }
  if (!spec.exclude.empty()) exclude_paths(schema, spec.exclude, paths);
  return paths;
}

/// The row at which a scan without a filter has passed over its offset. It may lie beyond the range.
uint64_t row_at_offset(const ScanSpec& spec) {
  const uint64_t begin = spec.row_range.begin;
  const auto from_begin = [&](const RowNumbers& numbers) {
    return numbers ? std::span(*numbers).subspan(count_below<uint64_t>(*numbers, begin)) : std::span<const uint64_t>();
  };
  const std::span<const uint64_t> deleted = from_begin(spec.deleted_rows);
  if (spec.rows) {
    uint64_t passed = 0;
    for (const uint64_t row : from_begin(spec.rows)) {
      if (!std::ranges::binary_search(deleted, row) && passed++ == spec.offset) return row;
    }
    return kAllRows.end;
  }
  uint64_t row = saturating_add(begin, spec.offset);
  for (size_t i = 0; i < deleted.size() && deleted[i] <= row; ++i) row = saturating_add(row, 1);
  return row;
}

/// Without a filter, an offset is a later start, and so nothing before it is read.
void fold_offset_into_range(ScanSpec& spec) {
  if (spec.offset == 0 || spec.where || spec.prune) return;
  RowRange& range = spec.row_range;
  range.begin = std::min(row_at_offset(spec), range.end);
  spec.offset = 0;
  // Numbering the rows may open every file that the range reaches, so a page also gets an end.
  if (spec.limit && !spec.rows && !spec.deleted_rows) {
    range.end = std::min(range.end, saturating_add(range.begin, *spec.limit));
  }
}

void plan_fills(State& plan, const std::vector<Field>& fields) {
  if (plan.spec.fill_null.empty()) return;
  const Field result = make_schema(fields);
  const ColumnFinder finder(result);
  for (const auto& [name, make_value] : plan.spec.fill_null) {
    const ColumnPath path =
        at_place([] { return "fill_null, among the result's columns"; }, [&] { return finder.find(name); });
    if (path.size() > 1) {
      fail(ErrorCode::kInvalidArgument, "fill_null cannot reach into a struct; add \"{}\" to columns, and fill that",
           name);
    }
    const Field& field = fields[path[0]];
    plan.results[path[0]].fill =
        at_place([&] { return format("fill_null of column \"{}\"", field.name); }, [&] { return make_value(field); });
  }
}

}  // namespace

bool ScanSpec::is_lookup() const {
  constexpr uint64_t kMostPageRows = 1024;
  if (rows || row_range.size() <= kMostPageRows) return true;
  if (where) return !where->pruner()->probed_columns().empty();
  return limit && *limit <= kMostPageRows;
}

ScanPlan::ScanPlan(TablePtr table, ScanSpec spec) {
  const auto plan = std::make_shared<State>(std::move(table), std::move(spec));
  state_ = plan;
  const ScanSpec& wanted = plan->spec;
  const Field& schema = plan->table->schema();
  const auto num_rows = known_rows(*plan->table);
  check_row_numbers("rows", wanted.rows, num_rows);
  check_row_numbers("deleted_rows", wanted.deleted_rows, num_rows);
  if (wanted.row_range.begin > wanted.row_range.end) {
    fail(ErrorCode::kInvalidArgument, "row_range ends at {}, before its start at {}", wanted.row_range.end,
         wanted.row_range.begin);
  }
  fold_offset_into_range(plan->spec);

  plan->request.cache = wanted.cache;
  ColumnRequests requests(*plan);
  if (wanted.where) {
    for (const ColumnPath& path : wanted.where->columns()) {
      plan->filter_sources.push_back(requests.add(path, field_at(schema, path)));
    }
  }
  std::vector<Field> fields;
  for (const ColumnPath& path : result_paths(schema, wanted)) {
    fields.push_back(field_at(schema, path));
    plan->results.push_back({requests.add(path, fields.back())});
    plan->result_sources.push_back(plan->results.back().source);
  }
  plan_fills(*plan, fields);
  if (!wanted.row_index_column.empty()) {
    if (std::ranges::find(fields, wanted.row_index_column, &Field::name) != fields.end()) {
      fail(ErrorCode::kInvalidArgument, "row_index_column \"{}\" is already a column's name", wanted.row_index_column);
    }
    fields.push_back({wanted.row_index_column, number_type(NumberType::kU64)});
  }
  plan->schema = make_schema(std::move(fields), schema.metadata);

  plan->pruner = both(wanted.where ? wanted.where->pruner() : nullptr, wanted.prune ? wanted.prune->pruner() : nullptr);
}

const TablePtr& ScanPlan::table() const { return state_->table; }
const ScanSpec& ScanPlan::spec() const { return state_->spec; }
const Field& ScanPlan::schema() const { return state_->schema; }

std::optional<uint64_t> ScanPlan::rows_to_pass() const {
  const std::optional<uint64_t> rows = known_rows(*state_->table);
  return rows ? std::optional(intersect(state_->spec.row_range, {0, *rows}).size()) : std::nullopt;
}

std::shared_ptr<SplitSource> ScanPlan::source(RowRange part) const {
  return std::make_shared<SplitSource>(state_, part);
}

std::unique_ptr<BatchStream> ScanPlan::start(Scheduler& scheduler, RowRange part) const {
  const ResourceScope scope(scheduler.resources());
  return batches_of(source(part), scheduler);
}

uint64_t ScanPlan::count(Scheduler& scheduler) const {
  const ScanSpec& wanted = state_->spec;
  const std::optional<uint64_t> passed = rows_to_pass();
  if (passed && !state_->pruner && !wanted.rows && !wanted.deleted_rows) {
    return std::min(*passed, wanted.limit.value_or(UINT64_MAX));
  }
  const ScanPlan rows_only(state_->table, {.columns = std::vector<std::string>(),
                                           .where = wanted.where,
                                           .prune = wanted.prune,
                                           .rows = wanted.rows,
                                           .deleted_rows = wanted.deleted_rows,
                                           .row_range = wanted.row_range,
                                           .offset = wanted.offset,
                                           .limit = wanted.limit,
                                           .cache = wanted.cache});
  uint64_t rows = 0;
  for (const auto stream = rows_only.start(scheduler); const auto batch = stream->next();) rows += batch->rows;
  return rows;
}

std::vector<RowRange> ScanPlan::splits(Scheduler& scheduler) const {
  const ResourceScope scope(scheduler.resources());
  const bool is_single = state_->table->fragment_count() == 1;
  if (is_single && !state_->open(0, scheduler)->num_rows()) return {{state_->spec.row_range.begin, kAllRows.end}};

  // A part that ends short of the last possible row makes the planner number the rows.
  SplitPlanner planner(*state_, {0, kAllRows.end - 1});
  std::vector<RowRange> ranges;
  const auto add = [&](const PlannedSplit& planned, RowRange rows) {
    if (state_->select(rows, planned.first_row).empty()) return;
    const RowRange numbered{planned.first_row + rows.begin, planned.first_row + rows.end};
    const bool continues = !ranges.empty() && ranges.back().end == numbered.begin;
    if (continues && planned.fragment->is_indivisible_at(rows.begin)) {
      ranges.back().end = numbered.end;
    } else {
      ranges.push_back(numbered);
    }
  };
  while (const std::optional<PlannedSplit> planned = planner.next(scheduler)) {
    planner.extend_reach();
    if (!planned->fragment->is_sequential()) {
      add(*planned, planned->rows);
      continue;
    }
    const std::unique_ptr<SplitCursor> cursor = planned->fragment->input().cursor();
    for (RowRange rest = planned->rows; !(rest = state_->narrow(rest, planned->first_row)).empty();) {
      scheduler.check_cancelled();
      const std::optional<InputSplit> split = cursor->next(rest);
      if (!split) break;
      add(*planned, split->rows);
      rest.begin = split->rows.end;
    }
  }
  return ranges;
}

}  // namespace tailrace
