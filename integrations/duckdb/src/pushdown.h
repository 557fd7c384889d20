// Sorts what DuckDB pushes into a scan by who applies it, and when.
#pragma once

#include "duckdb/planner/filter/expression_filter.hpp"
#include "table.h"

namespace tailrace::duck {

struct ScanColumn : QueryColumn {
  /// Its place among the columns of the library's scan, unless it is generated or only that scan's `where` reads it.
  std::optional<size_t> slot = {};
};

/// A filter that is applied to the rows that the scan's `where` leaves. It has one of `translated` and `original`.
struct LaterFilter {
  size_t column;
  std::optional<Expr> translated = {};
  std::shared_ptr<const duckdb::ExpressionFilter> original = {};
  /// The query is right without it, as it is without those that joins make.
  bool is_optional = false;
};

struct ScanOrder {
  ColumnPath column;
  bool is_descending;
};

struct Pushdown {
  /// As DuckDB numbers them, with those that only filters read.
  std::vector<ScanColumn> columns;
  std::vector<size_t> outputs;

  ScanOptions options;
  /// The optional ones come first, and those that may throw last.
  std::vector<LaterFilter> later;
  /// Those of top-Ns, whose bounds tighten while the scan runs. Each has `original`.
  std::vector<LaterFilter> moving;
  /// That of one such top-N, which takes its rows in any order.
  std::optional<ScanOrder> order;

  bool generates(Generated kind) const {
    return std::ranges::count(columns, std::optional(kind), &ScanColumn::generated) != 0;
  }
};

Pushdown plan_pushdown(ClientContext& client, const OpenTable& table, const duckdb::TableFunctionInitInput& input);

}  // namespace tailrace::duck
