#include "scan/take.h"

#include "array/builder.h"
#include "array/gathering.h"
#include "array/plain.h"

namespace tailrace {
namespace {

/// Collects the batches of a scan as one column for each field, in gathering_form().
class RowCollector {
 public:
  RowCollector(const std::vector<Field>& fields, uint64_t row_count) : row_count_(row_count) {
    forms_.reserve(fields.size());
    for (const Field& field : fields) forms_.push_back(gathering_form(field));
  }

  /// May run on any thread.
  std::vector<Column> decode_columns(const Batch& batch) const {
    std::vector<Column> columns;
    columns.reserve(forms_.size());
    for (size_t i = 0; i < forms_.size(); ++i) {
      columns.push_back(decode(*batch.columns[i], RowRange{0, batch.rows}, forms_[i]));
    }
    return columns;
  }

  /// Copies the columns at once, since they may borrow from far larger buffers of the input.
  void add(std::vector<Column> columns, uint64_t rows) {
    if (rows == row_count_) {
      whole_ = std::move(columns);
      return;
    }
    if (builders_.empty()) make_builders();
    for (size_t i = 0; i < columns.size(); ++i) {
      column_array(columns[i], forms_[i])->append_to(RowRange{0, rows}, *builders_[i]);
    }
  }

  std::vector<Column> finish() {
    for (const std::unique_ptr<Builder>& builder : builders_) whole_.push_back(builder->finish());
    return std::move(whole_);
  }

 private:
  void make_builders() {
    validated_forms_.reserve(forms_.size());
    for (const Field& form : forms_) {
      validated_forms_.push_back(transform_fields(form, [](Field& part) { part.form.check_utf8 = false; }));
      builders_.push_back(Builder::make(validated_forms_.back(), row_count_));
    }
  }

  uint64_t row_count_;
  std::vector<Field> forms_;
  std::vector<Field> validated_forms_;  // For text that has been decoded once.
  std::vector<std::unique_ptr<Builder>> builders_;
  std::vector<Column> whole_;
};

std::vector<Column> collect_rows(const ScanPlan& plan, uint64_t row_count, const Field& schema, Scheduler& scheduler) {
  RowCollector collector(schema.type->fields, row_count);
  const std::unique_ptr<BatchStream> batches = plan.start(scheduler);
  TaskQueue queue(scheduler);
  while (std::optional<Batch> next = batches->next()) {
    const uint64_t bytes = next->bytes;
    queue.submit(bytes, [&collector, batch = *std::move(next)]() -> TaskQueue::Commit {
      return [&collector, rows = batch.rows, columns = share_result(collector.decode_columns(batch))] {
        collector.add(std::move(*columns), rows);
      };
    });
  }
  queue.commit_all();
  return collector.finish();
}

/// Halves the positions until their rows fit the fields' forms.
void append_gathered_tables(const std::vector<Column>& columns, std::span<const uint32_t> positions,
                            const std::vector<Field>& fields, std::vector<Column>& tables) {
  Column table{.size = positions.size()};
  table.children.reserve(fields.size());
  try {
    for (size_t i = 0; i < fields.size(); ++i) table.children.push_back(gather_rows(columns[i], positions, fields[i]));
  } catch (const Overflow& overflow) {
    const size_t half = positions.size() / 2;
    if (half == 0) fail(ErrorCode::kLimit, "column \"{}\": {}", fields[table.children.size()].name, overflow.what());
    table = {};
    append_gathered_tables(columns, positions.first(half), fields, tables);
    return append_gathered_tables(columns, positions.subspan(half), fields, tables);
  }
  tables.push_back(std::move(table));
}

}  // namespace

SortedRows::SortedRows(std::span<const uint64_t> rows) {
  if (rows.size() > UINT32_MAX) fail(ErrorCode::kLimit, "at most {} rows can be taken at once", UINT32_MAX);
  std::vector<std::pair<uint64_t, uint32_t>> numbered(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) numbered[i] = {rows[i], i};
  std::ranges::sort(numbered);
  ascending.reserve(rows.size());
  positions.resize(rows.size());
  for (const auto& [row, given_at] : numbered) {
    if (ascending.empty() || ascending.back() != row) ascending.push_back(row);
    positions[given_at] = ascending.size() - 1;
  }
}

std::vector<Column> take_rows(const ScanPlan& plan, uint64_t row_count, std::span<const uint32_t> positions,
                              const Field& schema, Scheduler& scheduler) {
  if (positions.empty()) return {};
  const ResourceScope scope(scheduler.resources());
  std::vector<Column> tables;
  append_gathered_tables(collect_rows(plan, row_count, schema, scheduler), positions, schema.type->fields, tables);
  return tables;
}

}  // namespace tailrace
