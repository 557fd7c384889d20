#include "read_function.h"

#include "column_reader.h"
#include "duckdb/execution/partition_info.hpp"
#include "duckdb/parallel/task_scheduler.hpp"
#include "split_filters.h"
#include "statistics.h"

namespace tailrace::duck {
namespace {

SharedScan start_scan(ClientContext& client, const duckdb::TableFunctionInitInput& input) {
  const std::shared_ptr<const OpenTable>& table = input.bind_data->Cast<BoundTable>().table;
  Pushdown pushdown = plan_pushdown(client, *table, input);
  std::vector<std::string> file_names;
  if (pushdown.generates(Generated::kFileName)) {
    for (Part& part : table->file.parts()) file_names.push_back(std::move(part.path));
  }
  const bool is_numbered =
      !file_names.empty() || pushdown.generates(Generated::kFileIndex) || pushdown.generates(Generated::kRowId);
  EngineRun run(table->file.scan(pushdown.options, query_context(client, table->lifetime)),
                is_numbered ? EngineRun::Numbering::kAcrossFiles : EngineRun::Numbering::kNone);
  if (pushdown.order) run.start_at_extreme(pushdown.order->column, pushdown.order->is_descending);
  return {table, std::move(pushdown), run, std::move(file_names)};
}

struct GlobalScan final : duckdb::GlobalTableFunctionState {
  explicit GlobalScan(SharedScan started) : scan(std::move(started)) {}

  /// A thread that finds no split costs little, but many would slow the query of a small table.
  idx_t MaxThreads() const override {
    constexpr uint64_t kLeastRowsPerThread = 8192;
    const std::optional<uint64_t> rows = scan.run.progress().total;
    return rows ? *rows / kLeastRowsPerThread + 1 : MAX_THREADS;
  }

  const SharedScan scan;
};

/// One thread's part of a scan. It claims a split, filters all of it, and then decodes what is left a vector at a time.
class LocalScan final : public duckdb::LocalTableFunctionState {
 public:
  LocalScan(ClientContext& client, const SharedScan& scan) : client_(client), scan_(scan), filters_(client, scan) {
    for (const size_t column : scan.pushdown.outputs) {
      readers_.emplace_back(client, scan.pushdown.columns[column], scan.file_names);
    }
  }

  /// Leaves `out` empty at the end.
  void read(duckdb::DataChunk& out) {
    if (position_ < rows() && !has_bounds_) apply_first_bounds();
    while (position_ == rows()) {
      if (!claim()) return;
    }
    const idx_t count = std::min<idx_t>(STANDARD_VECTOR_SIZE, rows() - position_);
    for (size_t i = 0; i < readers_.size(); ++i) readers_[i].read(*split_, position_, count, out.data[i]);
    out.SetChildCardinality(count);
    position_ += count;
  }

  idx_t batch_index() const { return batch_index_; }

 private:
  idx_t rows() const { return split_ ? split_->size() : 0; }

  bool claim() {
    client_.InterruptCheck();
    restart();
    split_.reset();
    has_bounds_ = filters_.update_bounds();
    split_ = scan_.run.claim();
    if (!split_) return false;
    batch_index_ = split_->index();
    filters_.apply(*split_);
    return true;
  }

  /// A top-N has a bound as soon as it has seen a vector, which spares it most of the first split too.
  void apply_first_bounds() {
    has_bounds_ = filters_.update_bounds();
    if (!has_bounds_) return;
    split_->drop_first(position_);
    restart();
    filters_.apply_bounds(*split_);
  }

  void restart() {
    position_ = 0;
    for (ColumnReader& reader : readers_) reader.restart();
  }

  ClientContext& client_;
  const SharedScan& scan_;
  SplitFilters filters_;
  std::deque<ColumnReader> readers_;

  std::optional<EngineSplit> split_;
  idx_t position_ = 0;
  idx_t batch_index_ = 0;
  bool has_bounds_ = false;
};

duckdb::unique_ptr<duckdb::FunctionData> bind_read(ClientContext& client, duckdb::TableFunctionBindInput& input,
                                                   duckdb::vector<LogicalType>& types,
                                                   duckdb::vector<duckdb::Identifier>& names) {
  const auto table = with_duckdb_errors([&] { return open_table(client, input.inputs[0], input.named_parameters); });
  types = table->types;
  names = table->names;
  // Numbering the rows of text would read all of it.
  input.table_function.late_materialization = table->file.num_rows().has_value();
  return duckdb::make_uniq<BoundTable>(table);
}

void add_execution(duckdb::TableFunction& function) {
  function.init_global =
      [](ClientContext& client,
         duckdb::TableFunctionInitInput& input) -> duckdb::unique_ptr<duckdb::GlobalTableFunctionState> {
    return with_errors_of(table_of(*input.bind_data),
                          [&] { return duckdb::make_uniq<GlobalScan>(start_scan(client, input)); });
  };
  function.init_local =
      [](duckdb::ExecutionContext& execution, duckdb::TableFunctionInitInput&,
         duckdb::GlobalTableFunctionState* global) -> duckdb::unique_ptr<duckdb::LocalTableFunctionState> {
    const SharedScan& scan = global->Cast<GlobalScan>().scan;
    return with_duckdb_errors([&] { return duckdb::make_uniq<LocalScan>(execution.client, scan); });
  };
  function.function = [](ClientContext&, duckdb::TableFunctionInput& input, duckdb::DataChunk& out) {
    with_errors_of(table_of(*input.bind_data), [&] { input.local_state->Cast<LocalScan>().read(out); });
  };
  function.get_partition_data = [](ClientContext&, duckdb::TableFunctionGetPartitionInput& input) {
    return duckdb::OperatorPartitionData(input.local_state->Cast<LocalScan>().batch_index());
  };
  function.table_scan_progress = [](ClientContext&, const duckdb::FunctionData*,
                                    const duckdb::GlobalTableFunctionState* global) {
    const Progress progress = global->Cast<GlobalScan>().scan.run.progress();
    if (!progress.total) return -1.0;
    return progress.done >= *progress.total ? 100.0 : 100.0 * progress.done / *progress.total;
  };
}

void add_pushdown(duckdb::TableFunction& function) {
  function.projection_pushdown = true;
  function.filter_pushdown = true;
  function.filter_prune = true;
  // Even a filter that DuckDB has to evaluate spares decoding the other columns of the rows that it drops.
  function.pushdown_expression = [](ClientContext&, const duckdb::LogicalGet&, duckdb::Expression&) { return true; };
  function.supports_pushdown_extract = [](const duckdb::FunctionData& bound, const duckdb::LogicalIndex& column) {
    const OpenTable& table = table_of(bound);
    return column.index < table.types.size() && has_separate_fields(table.types[column.index]);
  };
  function.get_virtual_columns = [](ClientContext&, duckdb::optional_ptr<duckdb::FunctionData> bound) {
    return virtual_columns(table_of(*bound));
  };
  function.get_row_id_columns = [](ClientContext&, duckdb::optional_ptr<duckdb::FunctionData>) {
    return duckdb::vector<duckdb::column_t>{duckdb::COLUMN_IDENTIFIER_ROW_ID};
  };
}

void add_statistics(duckdb::TableFunction& function) {
  function.cardinality = [](ClientContext&, const duckdb::FunctionData* bound) {
    const std::optional<uint64_t> rows = table_of(*bound).file.num_rows();
    return rows ? duckdb::make_uniq<duckdb::NodeStatistics>(*rows, *rows) : duckdb::make_uniq<duckdb::NodeStatistics>();
  };
  function.statistics_extended = [](ClientContext& client, duckdb::TableFunctionGetStatisticsInput& input) {
    return column_statistics(client, table_of(*input.bind_data), input.column_index);
  };
  function.get_partition_stats = [](ClientContext& client, duckdb::GetPartitionStatsInput& input) {
    return partition_statistics(client, input.bind_data->Cast<BoundTable>().table);
  };
  function.is_repeatable = [](duckdb::optional_ptr<const duckdb::FunctionData>) { return true; };
}

}  // namespace

duckdb::TableFunction read_function(const duckdb::Identifier& name, const LogicalType& paths) {
  duckdb::TableFunction function(name, duckdb::FunctionSignature().AddPositionalOnly("path", paths), nullptr,
                                 bind_read);
  function.GetSignature().WithTypedKwargs("options", add_table_arguments);
  add_execution(function);
  add_pushdown(function);
  add_statistics(function);
  return function;
}

}  // namespace tailrace::duck
