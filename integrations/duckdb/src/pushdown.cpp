#include "pushdown.h"

#include "duckdb/planner/expression/list.hpp"
#include "duckdb/planner/expression_iterator.hpp"
#include "duckdb/planner/filter/table_filter_functions.hpp"
#include "duckdb/planner/table_filter_set.hpp"
#include "expressions.h"

namespace tailrace::duck {
namespace {

using duckdb::ExpressionFilter;

struct Conjunct {
  const duckdb::Expression* expression;
  bool is_optional;
};

void add_conjuncts(const duckdb::Expression& filter, bool is_optional, std::vector<Conjunct>& conjuncts) {
  if (filter.GetExpressionType() == duckdb::ExpressionType::CONJUNCTION_AND) {
    for (const auto& part : filter.Cast<duckdb::BoundConjunctionExpression>().GetChildren()) {
      add_conjuncts(*part, is_optional, conjuncts);
    }
  } else if (const auto inner = ExpressionFilter::GetOptionalFilterChild(filter)) {
    add_conjuncts(*inner, true, conjuncts);
  } else {
    conjuncts.push_back({&filter, is_optional});
  }
}

/// An optional filter may have been made for statistics alone, in the type of a join's key.
bool can_evaluate(const duckdb::Expression& filter, const LogicalType& column) {
  bool fits = !filter.CanThrow();
  duckdb::ExpressionIterator::VisitExpression<duckdb::BoundReferenceExpression>(
      filter, [&](const duckdb::Expression& reference) { fits = fits && reference.GetReturnType() == column; });
  return fits;
}

/// Whether the top-N that a moving filter belongs to is in descending order.
bool wants_greatest(const duckdb::Expression& filter) {
  bool is_descending = false;
  duckdb::ExpressionIterator::VisitExpression<duckdb::BoundFunctionExpression>(filter, [&](const auto& function) {
    if (!call_of(function, duckdb::DynamicFilterScalarFun::NAME)) return;
    const auto& bound = function.BindInfo()->template Cast<duckdb::DynamicFilterFunctionData>().filter_data;
    is_descending = bound && (bound->comparison_type == duckdb::ExpressionType::COMPARE_GREATERTHAN ||
                              bound->comparison_type == duckdb::ExpressionType::COMPARE_GREATERTHANOREQUALTO);
  });
  return is_descending;
}

/// A join's filter pauses itself while it drops few rows. It would judge that by the entries of dictionaries.
std::shared_ptr<const ExpressionFilter> never_pausing(const duckdb::Expression& filter) {
  duckdb::unique_ptr<duckdb::Expression> copy = filter.Copy();
  if (const auto* call = call_of(*copy, duckdb::BloomFilterScalarFun::NAME); call && call->BindInfo()) {
    call->BindInfo()->Cast<duckdb::BloomFilterFunctionData>().n_vectors_to_check = 0;
  }
  if (const auto* call = call_of(*copy, duckdb::PrefixRangeScalarFun::NAME); call && call->BindInfo()) {
    call->BindInfo()->Cast<duckdb::PrefixRangeFunctionData>().n_vectors_to_check = 0;
  }
  return std::make_shared<const ExpressionFilter>(std::move(copy));
}

/// Narrows the rows that are scanned by filters on their numbers. That is how DuckDB fetches the other columns of the
/// few rows that a top-N or a LIMIT has left.
class RowNumberFilters {
 public:
  explicit RowNumberFilters(uint64_t table_rows) : end_(static_cast<int64_t>(table_rows)) {}

  void add(const duckdb::Expression& filter) {
    if (filter.GetExpressionType() == duckdb::ExpressionType::COMPARE_IN) {
      add_list(filter.Cast<duckdb::BoundOperatorExpression>().GetChildren());
    } else if (duckdb::BoundComparisonExpression::IsComparison(filter)) {
      duckdb::ExpressionType comparison{};
      const auto constant =
          ExpressionFilter::TryGetColumnConstantComparison(filter.Cast<duckdb::BoundFunctionExpression>(), comparison);
      if (const auto row = constant ? row_in(*constant) : std::nullopt) add_comparison(comparison, *row);
    }
  }

  void apply(ScanOptions& options) {
    const int64_t end = std::max(begin_, end_);
    options.row_range = {begin_, end};
    if (!listed_) return;
    std::erase_if(*listed_, [&](int64_t row) { return row < begin_ || row >= end; });
    options.rows.emplace(listed_->begin(), listed_->end());
  }

 private:
  static std::optional<int64_t> row_in(const duckdb::Expression& expression) {
    if (expression.GetExpressionClass() != duckdb::ExpressionClass::BOUND_CONSTANT) return std::nullopt;
    const Value& value = expression.Cast<duckdb::BoundConstantExpression>().GetValue();
    if (value.IsNull() || value.type() != LogicalType::BIGINT) return std::nullopt;
    return std::clamp<int64_t>(value.GetValue<int64_t>(), -1, INT64_MAX - 1);
  }

  void add_list(const duckdb::vector<duckdb::unique_ptr<duckdb::Expression>>& operands) {
    if (operands[0]->GetExpressionClass() != duckdb::ExpressionClass::BOUND_REF) return;
    std::set<int64_t> rows;
    for (const auto& operand : std::span(operands).subspan(1)) {
      const std::optional<int64_t> row = row_in(*operand);
      if (!row) return;
      rows.insert(*row);
    }
    listed_ = std::move(rows);
  }

  void add_comparison(duckdb::ExpressionType comparison, int64_t row) {
    using enum duckdb::ExpressionType;
    if (comparison == COMPARE_EQUAL || comparison == COMPARE_GREATERTHANOREQUALTO) begin_ = std::max(begin_, row);
    if (comparison == COMPARE_EQUAL || comparison == COMPARE_LESSTHANOREQUALTO) end_ = std::min(end_, row + 1);
    if (comparison == COMPARE_GREATERTHAN) begin_ = std::max(begin_, row + 1);
    if (comparison == COMPARE_LESSTHAN) end_ = std::min(end_, row);
  }

  int64_t begin_ = 0;
  int64_t end_;
  std::optional<std::set<int64_t>> listed_;
};

class PushdownPlanner {
 public:
  PushdownPlanner(ClientContext& client, const OpenTable& table) : client_(client), table_(table) {}

  Pushdown plan(const duckdb::TableFunctionInitInput& input) && {
    for (const duckdb::ColumnIndex& index : input.column_indexes) {
      plan_.columns.push_back({query_column(client_, table_, index)});
      const std::string& refusal = plan_.columns.back().refusal;
      if (!refusal.empty()) throw duckdb::NotImplementedException(refusal);
    }
    plan_.options.column_paths.emplace();
    const size_t output_count = input.projection_ids.empty() ? plan_.columns.size() : input.projection_ids.size();
    for (size_t i = 0; i < output_count; ++i) {
      plan_.outputs.push_back(input.projection_ids.empty() ? i : input.projection_ids[i]);
      give_slot(plan_.outputs.back());
    }
    if (input.filters) {
      for (const auto& entry : *input.filters) {
        add_filter(entry.GetIndex(), *ExpressionFilter::GetExpressionFilter(entry.Filter(), "read_tailrace").expr);
      }
    }

    if (!where_.empty()) plan_.options.where = Expr::all_of(where_);
    if (!prune_.empty()) plan_.options.prune = Expr::all_of(prune_);
    if (row_numbers_) row_numbers_->apply(plan_.options);
    std::ranges::stable_sort(plan_.later, {}, [](const LaterFilter& filter) {
      return filter.is_optional ? 0 : filter.original->expr->CanThrow() ? 2 : 1;
    });
    return std::move(plan_);
  }

 private:
  void give_slot(size_t index) {
    ScanColumn& column = plan_.columns[index];
    if (column.generated || column.slot) return;
    column.slot = plan_.options.column_paths->size();
    plan_.options.column_paths->push_back(column.path);
  }

  void add_to(std::vector<LaterFilter>& filters, LaterFilter filter) {
    give_slot(filter.column);
    filters.push_back(std::move(filter));
  }

  void add_filter(size_t index, const duckdb::Expression& filter) {
    const ScanColumn& column = plan_.columns[index];
    std::vector<Conjunct> conjuncts;
    add_conjuncts(filter, false, conjuncts);
    std::vector<Expr> optional_parts;
    for (const auto [part, is_optional] : conjuncts) {
      narrow_rows(column, *part);
      if (is_optional && ExpressionFilter::ContainsInternalFunction(*part, duckdb::DynamicFilterScalarFun::NAME)) {
        add_to(plan_.moving, {.column = index, .original = never_pausing(*part), .is_optional = true});
        if (column.is_comparable) plan_.order = {column.path, wants_greatest(*part)};
      } else if (std::optional<Expr> translated = translate(client_, table_, column, *part)) {
        (is_optional ? optional_parts : where_).push_back(*std::move(translated));
      } else if (!is_optional || can_evaluate(*part, column.type)) {
        add_to(plan_.later, {.column = index, .original = never_pausing(*part), .is_optional = is_optional});
      }
    }
    if (optional_parts.empty()) return;
    prune_.push_back(Expr::all_of(optional_parts));
    add_to(plan_.later, {.column = index, .translated = prune_.back(), .is_optional = true});
  }

  void narrow_rows(const ScanColumn& column, const duckdb::Expression& filter) {
    const bool numbers_table = column.generated == Generated::kRowId ||
                               (column.generated == Generated::kFileRowNumber && !table_.only_path.empty());
    const std::optional<uint64_t> rows = table_.file.num_rows();
    if (!numbers_table || !rows) return;
    if (!row_numbers_) row_numbers_.emplace(*rows);
    row_numbers_->add(filter);
  }

  ClientContext& client_;
  const OpenTable& table_;
  Pushdown plan_;
  std::vector<Expr> where_;
  std::vector<Expr> prune_;
  std::optional<RowNumberFilters> row_numbers_;
};

}  // namespace

Pushdown plan_pushdown(ClientContext& client, const OpenTable& table, const duckdb::TableFunctionInitInput& input) {
  return PushdownPlanner(client, table).plan(input);
}

}  // namespace tailrace::duck
