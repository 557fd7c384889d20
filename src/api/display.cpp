#include "api/display.h"

#include <algorithm>

#include "api/access.h"
#include "text/display.h"

namespace tailrace {
namespace {

std::vector<ColumnLabel> labels_of_fields(const Field& schema) {
  std::vector<ColumnLabel> labels;
  labels.reserve(schema.type->fields.size());
  for (const Field& field : schema.type->fields) {
    const Type& type = *field.type;
    labels.push_back({.name = field.name,
                      .type = type.to_string(),
                      .nullable = type.nullable,
                      .is_number = type.kind == Kind::kNumber || type.kind == Kind::kDecimal,
                      .can_be_cut = type.shape() != Shape::kFixed});
  }
  return labels;
}

}  // namespace

TableLabel label_of(const File& file) {
  const File::State& state = Access::state(file);
  return {.name = state.name,
          .format = state.format != nullptr ? state.format->name : std::string_view(),
          .bytes = state.bytes ? std::optional(state.bytes->size()) : std::nullopt,
          .can_be_read_again = state.bytes || state.many};
}

std::vector<ColumnLabel> column_labels(const File& file) {
  return labels_of_fields(Access::state(file).table->schema());
}

std::vector<ColumnLabel> column_labels(const Scan& scan) { return labels_of_fields(Access::state(scan).schema); }

struct RowTexts::State {
  explicit State(const Scan::State& scan) : plan(scan.plan), scheduler(scan.context, scan.counters) {}

  ScanPlan plan;
  Scheduler scheduler;
  std::unique_ptr<BatchStream> batches;
  Batch batch;
  RowRange rows;  // The current ones, within `batch`.
};

RowTexts::RowTexts(const Scan& scan) : state_(std::make_unique<State>(Access::state(scan))) {
  const ResourceScope scope(state_->scheduler.resources());
  state_->batches = state_->plan.start(state_->scheduler);
}

RowTexts::~RowTexts() = default;

uint64_t RowTexts::advance(uint64_t most_rows) {
  State& state = *state_;
  const ResourceScope scope(state.scheduler.resources());
  while (state.rows.end == state.batch.rows) {
    std::optional<Batch> batch = state.batches->next();
    if (!batch) return 0;
    state.batch = *std::move(batch);
    state.rows = {0, 0};
  }
  state.rows = {state.rows.end, state.rows.end + std::min(most_rows, state.batch.rows - state.rows.end)};
  return state.rows.size();
}

std::vector<std::optional<std::string>> RowTexts::values(size_t column) const {
  const ResourceScope scope(state_->scheduler.resources());
  return display_values(*state_->batch.columns[column], state_->rows, state_->plan.schema().type->fields[column]);
}

}  // namespace tailrace
