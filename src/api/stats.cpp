// `stats`: exact extremes and null counts, from footers where they have them and otherwise from the values.
#include <set>

#include "api/access.h"
#include "api/report.h"
#include "array/scalar.h"
#include "array/scalar_as_array.h"
#include "array/summarize.h"
#include "dataset/table_statistics.h"
#include "text/display.h"
#include "values/short_bounds.h"

namespace tailrace {
namespace {

/// For each column of a result, its exact statistics if they are known yet.
using KnownStatistics = std::vector<std::optional<Statistics>>;

std::optional<Statistics> if_exact(const Statistics& recorded, const Type& type, std::optional<uint64_t> rows) {
  if (!recorded.null_count) return std::nullopt;
  const bool has_no_extremes = !has_order(type) || *recorded.null_count + recorded.nan_count.value_or(0) == rows;
  if (has_no_extremes) return Statistics{.null_count = recorded.null_count};
  const bool is_exact =
      recorded.min_is_exact && recorded.max_is_exact && is_known(recorded.min) && is_known(recorded.max);
  return is_exact ? std::optional(recorded) : std::nullopt;
}

bool has_repeated_name(const std::vector<Field>& fields) {
  std::set<std::string_view> names;
  return !std::ranges::all_of(fields, [&](const Field& field) { return names.insert(field.name).second; });
}

KnownStatistics recorded_statistics(const ScanPlan& plan, Scheduler& scheduler) {
  const std::vector<Field>& fields = plan.schema().type->fields;
  const ScanSpec& spec = plan.spec();
  KnownStatistics known(fields.size());
  // Footers describe all the rows as they are stored, and are asked by name.
  if (spec.may_leave_rows_out() || !spec.fill_null.empty() || has_repeated_name(fields)) return known;

  const Table& table = *plan.table();
  const ColumnFinder finder(table.schema());
  std::vector<ColumnPath> paths;
  for (const Field& field : fields) {
    if (&field != &fields.back() || spec.row_index_column.empty()) paths.push_back(finder.find(field.name));
  }
  const std::vector<Statistics> recorded = table_statistics(table, paths, scheduler);
  const std::optional<uint64_t> rows = known_rows(table);
  for (size_t i = 0; i < recorded.size(); ++i) known[i] = if_exact(recorded[i], *fields[i].type, rows);
  return known;
}

/// The plan of only those columns that are not `known`.
ScanPlan plan_for_rest(const ScanPlan& plan, const KnownStatistics& known) {
  if (std::ranges::none_of(known, [](const auto& column) { return column.has_value(); })) return plan;
  ScanSpec spec = plan.spec();
  spec.exclude.clear();
  spec.columns.emplace();
  const size_t stored_columns = known.size() - (spec.row_index_column.empty() ? 0 : 1);
  for (size_t i = 0; i < stored_columns; ++i) {
    if (!known[i]) spec.columns->push_back(plan.schema().type->fields[i].name);
  }
  return {plan.table(), std::move(spec)};
}

bool is_cut_short(const Scalar& bound) {
  const auto* bytes = std::get_if<std::string>(&bound);
  return bytes != nullptr && bytes->size() > kBoundBytes;
}

Statistics exact_summary(const Array& array, const Field& field) {
  const RowRange rows = array.all_rows();
  if (!has_order(*field.type))
    return summarize({.size = rows.size(), .validity = array.validity(rows).finish()}, field, rows);

  const Column column = decode(array, rows, field);
  Statistics summary = summarize(column, field, rows);
  if (!is_cut_short(summary.min) && !is_cut_short(summary.max)) return summary;
  summary.min = summary.max = Scalar();
  for (uint64_t row = 0; row < column.size; ++row) {
    const Scalar value = scalar_at(column, row, field);
    if (!is_known(value)) continue;
    if (!is_known(summary.min) || value < summary.min) summary.min = value;
    if (!is_known(summary.max) || value > summary.max) summary.max = value;
  }
  return summary;
}

struct ScannedStatistics {
  uint64_t rows = 0;
  std::vector<Statistics> columns;
};

ScannedStatistics scanned_statistics(const ScanPlan& plan, Scheduler& scheduler) {
  const Field schema = working_form(plan.schema());
  const std::vector<Field>& fields = schema.type->fields;
  ScannedStatistics found{.columns = std::vector<Statistics>(fields.size())};
  const std::unique_ptr<BatchStream> stream = plan.start(scheduler);
  TaskQueue tasks(scheduler);
  while (std::optional<Batch> batch = stream->next()) {
    found.rows += batch->rows;
    tasks.submit(batch->bytes, [&, arrays = std::move(batch->columns)]() -> TaskQueue::Commit {
      std::vector<Statistics> summaries;
      summaries.reserve(arrays.size());
      for (size_t i = 0; i < arrays.size(); ++i) summaries.push_back(exact_summary(*arrays[i], fields[i]));
      return [&found, summaries = std::move(summaries)] {
        for (size_t i = 0; i < summaries.size(); ++i) merge_summary(found.columns[i], summaries[i]);
      };
    });
    scheduler.run().report({.done = current_counters().rows_scanned, .total = plan.rows_to_pass()});
  }
  tasks.commit_all();
  return found;
}

std::optional<ExtremeValue> extreme_value(const Scalar& value, const Field& field) {
  if (!is_known(value)) return std::nullopt;
  const ArrayPtr array = scalar_as_array(value, field.type);
  const auto spelt = [&](Spelling spelling) {
    return display_values(*array, array->all_rows(), field, spelling)[0].value();
  };
  return ExtremeValue{spelt(Spelling::kBare), spelt(Spelling::kJson)};
}

}  // namespace

TableStats table_stats(const File& file, const ScanOptions& options, const Context& context) {
  const Scan scan = file.scan(options, context);
  const ScanPlan& plan = Access::state(scan).plan;
  Scheduler scheduler(context);
  const ResourceScope scope(scheduler.resources());
  const KnownStatistics known = recorded_statistics(plan, scheduler);
  const ScanPlan rest = plan_for_rest(plan, known);
  const ScannedStatistics scanned = rest.schema().type->fields.empty()
                                        ? ScannedStatistics{.rows = rest.count(scheduler)}
                                        : scanned_statistics(rest, scheduler);

  TableStats stats{.rows = scanned.rows};
  auto next_scanned = scanned.columns.begin();
  for (ColumnLabel& label : column_labels(scan)) {
    const size_t index = stats.columns.size();
    const Statistics& exact = known[index] ? *known[index] : *next_scanned++;
    const Field& field = plan.schema().type->fields[index];
    stats.columns.push_back({.label = std::move(label),
                             .min = extreme_value(exact.min, field),
                             .max = extreme_value(exact.max, field),
                             .null_count = exact.null_count.value_or(0)});
  }
  return stats;
}

}  // namespace tailrace
