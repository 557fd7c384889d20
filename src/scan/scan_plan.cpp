#include "scan/scan_plan.h"

#include <map>

#include "expr/filter.h"
#include "scan/plan_state.h"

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

/// Prunes by two filters at once. It is never applied to rows.
class BothFilters final : public Filter {
 public:
  BothFilters(std::shared_ptr<const Filter> first, std::shared_ptr<const Filter> second)
      : first_(std::move(first)), second_(std::move(second)), columns_(first_->columns()) {
    columns_.insert(columns_.end(), second_->columns().begin(), second_->columns().end());
  }

  const std::vector<ColumnPath>& columns() const override { return columns_; }
  Selection apply(std::span<const ArrayPtr>, const Selection& rows) const override { return rows; }

  std::vector<RowRange> prune(RowRange rows, const Zones& zones) const override {
    const Zones second_zones = [&](size_t column, RowRange part) {
      return zones(first_->columns().size() + column, part);
    };
    std::vector<RowRange> kept;
    for (const RowRange part : first_->prune(rows, zones)) {
      std::ranges::copy(second_->prune(part, second_zones), std::back_inserter(kept));
    }
    return kept;
  }

 private:
  std::shared_ptr<const Filter> first_;
  std::shared_ptr<const Filter> second_;
  std::vector<ColumnPath> columns_;
};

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

std::vector<ColumnPath> result_paths(const Field& schema, const ScanSpec& spec) {
  std::vector<ColumnPath> paths;
  if (spec.columns) {
    const ColumnFinder finder(schema);
    for (const std::string& name : *spec.columns) paths.push_back(finder.find(name));
  } else {
    for (uint32_t column = 0; column < schema.type->fields.size(); ++column) paths.push_back({column});
  }
  return paths;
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

const InputScan& State::input_scan(const Scheduler& scheduler) const {
  return *input_scan_.get([&] {
    constexpr uint64_t kSplitBytes = 16 * kMiB;
    InputRequest bounded = request;
    bounded.split_bytes = scheduler.budget().share(Share::kSplit, kSplitBytes);
    return input->scan(std::move(bounded));
  });
}

ScanPlan::ScanPlan(InputPtr input, ScanSpec spec) {
  const auto plan = std::make_shared<State>();
  state_ = plan;
  plan->input = std::move(input);
  plan->spec = std::move(spec);
  const ScanSpec& wanted = plan->spec;
  const Field& schema = plan->input->schema();
  const auto num_rows = plan->input->num_rows();
  check_row_numbers("rows", wanted.rows, num_rows);
  check_row_numbers("deleted_rows", wanted.deleted_rows, num_rows);
  if (wanted.row_range.begin > wanted.row_range.end) {
    fail(ErrorCode::kInvalidArgument, "row_range starts at {}, after its end at {}", wanted.row_range.begin,
         wanted.row_range.end);
  }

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
  }
  plan_fills(*plan, fields);
  if (!wanted.row_index_column.empty()) {
    if (std::ranges::find(fields, wanted.row_index_column, &Field::name) != fields.end()) {
      fail(ErrorCode::kInvalidArgument, "row_index_column \"{}\" is already a column's name", wanted.row_index_column);
    }
    fields.push_back({wanted.row_index_column, number_type(NumberType::kU64)});
  }
  plan->schema = make_schema(std::move(fields), schema.metadata);

  plan->request.prune = wanted.where ? wanted.where : wanted.prune;
  if (wanted.where && wanted.prune) plan->request.prune = std::make_shared<BothFilters>(wanted.where, wanted.prune);
}

const InputPtr& ScanPlan::input() const { return state_->input; }
const ScanSpec& ScanPlan::spec() const { return state_->spec; }
const Field& ScanPlan::schema() const { return state_->schema; }

std::unique_ptr<BatchStream> ScanPlan::start(Scheduler& scheduler, RowRange part) const {
  const ResourceScope scope(scheduler.resources());
  return start_stream(state_, scheduler, part);
}

uint64_t ScanPlan::count(Scheduler& scheduler) const {
  const ScanSpec& wanted = state_->spec;
  const auto num_rows = state_->input->num_rows();
  if (num_rows && !state_->request.prune && !wanted.rows && !wanted.deleted_rows) {
    return std::min(intersect(wanted.row_range, {0, *num_rows}).size(), wanted.limit.value_or(UINT64_MAX));
  }
  const ScanPlan rows_only(state_->input, {.columns = std::vector<std::string>(),
                                           .where = wanted.where,
                                           .prune = wanted.prune,
                                           .rows = wanted.rows,
                                           .deleted_rows = wanted.deleted_rows,
                                           .row_range = wanted.row_range,
                                           .limit = wanted.limit});
  uint64_t rows = 0;
  for (const auto stream = rows_only.start(scheduler); const auto batch = stream->next();) rows += batch->rows;
  return rows;
}

std::vector<RowRange> ScanPlan::splits(Scheduler& scheduler) const {
  if (!state_->input->num_rows()) return {kAllRows};
  const ResourceScope scope(scheduler.resources());
  std::vector<RowRange> ranges;
  for (SplitWalker walker(*state_, scheduler, kAllRows); const auto selected = walker.next();) {
    ranges.push_back(selected->split.rows);
  }
  return ranges;
}

}  // namespace tailrace
