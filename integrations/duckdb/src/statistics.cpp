#include "statistics.h"

#include "duckdb/storage/storage_index.hpp"
#include "literals.h"

namespace tailrace::duck {
namespace {

struct Bounds {
  Value min;
  Value max;
  bool are_exact;
};

std::optional<Bounds> bounds_of(const QueryColumn& column, const ColumnStatistics& known) {
  if (!column.is_comparable) return std::nullopt;
  ColumnStatistics bounds = known;
  bool are_exact = known.min_is_exact && known.max_is_exact;
  if (column.type.IsFloating()) {
    // For DuckDB, NaN is the greatest value, and a column whose bounds are the same bits has only those.
    if (known.nan_count != 0U) return std::nullopt;
    const auto widen_zero = [&](Literal& bound, double zero) {
      if (const auto* number = std::get_if<double>(&bound.value()); number == nullptr || *number != 0) return;
      bound = zero;
      are_exact = false;
    };
    widen_zero(bounds.min, -0.0);
    widen_zero(bounds.max, 0.0);
  }
  std::optional<Value> min = to_value(bounds.min, column.type);
  std::optional<Value> max = to_value(bounds.max, column.type);
  if (!min || !max || *max < *min) return std::nullopt;
  return Bounds{*std::move(min), *std::move(max), are_exact};
}

void set_bounds(duckdb::BaseStatistics& statistics, const Bounds& bounds) {
  if (statistics.GetStatsType() == duckdb::StatisticsType::NUMERIC_STATS) {
    duckdb::NumericStats::SetMin(statistics, bounds.min);
    duckdb::NumericStats::SetMax(statistics, bounds.max);
    return;
  }
  // A bound that does not occur is also true of the prefixes of its length, which is what DuckDB calls truncated.
  const auto kind = bounds.are_exact ? duckdb::StringStatsType::EXACT_STATS : duckdb::StringStatsType::TRUNCATED_STATS;
  duckdb::StringStats::SetMin(statistics, duckdb::string_t(duckdb::StringValue::Get(bounds.min)), kind);
  duckdb::StringStats::SetMax(statistics, duckdb::string_t(duckdb::StringValue::Get(bounds.max)), kind);
}

class WholeTable final : public duckdb::PartitionRowGroup {
 public:
  WholeTable(ClientContext& client, std::shared_ptr<const OpenTable> table)
      : client_(client), table_(std::move(table)) {}

  duckdb::unique_ptr<duckdb::BaseStatistics> GetColumnStatistics(const duckdb::StorageIndex& index) override {
    // DuckDB 2.0 keeps only one of the filters on the fields of a struct when it asks this.
    if (index.IsPushdownExtract()) return nullptr;
    return column_statistics(client_, *table_, duckdb::ColumnIndex(index.GetPrimaryIndex()));
  }

  bool MinMaxIsExact(const duckdb::StorageIndex& index) override {
    const QueryColumn column = query_column(client_, *table_, duckdb::ColumnIndex(index.GetPrimaryIndex()));
    if (!column.is_comparable) return false;
    const std::optional<Bounds> bounds = bounds_of(column, table_->statistics(client_, column));
    return bounds && bounds->are_exact;
  }

  bool HasPendingWrites() override { return false; }

 private:
  ClientContext& client_;
  std::shared_ptr<const OpenTable> table_;
};

}  // namespace

duckdb::unique_ptr<duckdb::BaseStatistics> column_statistics(ClientContext& client, const OpenTable& table,
                                                             const duckdb::ColumnIndex& index) {
  const QueryColumn column = query_column(client, table, index);
  if (!column.is_comparable || table.file.num_rows().value_or(0) == 0) return nullptr;
  const KnownValues known = with_errors_of(table, [&] { return table.statistics(client, column); });
  duckdb::BaseStatistics statistics = duckdb::BaseStatistics::CreateUnknown(column.type);
  if (known.null_count == 0U) statistics.Set(duckdb::StatsInfo::CANNOT_HAVE_NULL_VALUES);
  if (const std::optional<Bounds> bounds = bounds_of(column, known)) set_bounds(statistics, *bounds);
  // DuckDB groups, joins and sorts short strings as integers.
  if (known.longest_string && *known.longest_string <= UINT32_MAX) {
    duckdb::StringStats::SetMaxStringLength(statistics, static_cast<uint32_t>(*known.longest_string));
  }
  return statistics.ToUnique();
}

duckdb::vector<duckdb::PartitionStatistics> partition_statistics(ClientContext& client,
                                                                 const std::shared_ptr<const OpenTable>& table) {
  const std::optional<uint64_t> rows = table->file.num_rows();
  if (!rows) return {};
  duckdb::PartitionStatistics whole;
  whole.row_start = 0;
  whole.count = *rows;
  whole.count_type = duckdb::CountType::COUNT_EXACT;
  whole.partition_row_group = duckdb::make_shared_ptr<WholeTable>(client, table);
  return {whole};
}

}  // namespace tailrace::duck
