#include "expressions.h"

#include "duckdb/function/scalar/struct_utils.hpp"
#include "duckdb/planner/expression/bound_between_expression.hpp"
#include "duckdb/planner/expression/list.hpp"
#include "duckdb/planner/filter/expression_filter.hpp"
#include "duckdb/planner/filter/table_filter_functions.hpp"
#include "literals.h"

namespace tailrace::duck {
namespace {

using duckdb::BoundFunctionExpression;
using duckdb::Expression;
using duckdb::ExpressionClass;
using duckdb::ExpressionType;
using Arguments = duckdb::vector<duckdb::unique_ptr<Expression>>;

const Value* constant_in(const Expression& expression) {
  if (expression.GetExpressionClass() != ExpressionClass::BOUND_CONSTANT) return nullptr;
  return &expression.Cast<duckdb::BoundConstantExpression>().GetValue();
}

std::optional<Expr::Operator> operator_of(ExpressionType comparison) {
  switch (comparison) {
    case ExpressionType::COMPARE_EQUAL: return Expr::Operator::kEqual;
    case ExpressionType::COMPARE_NOTEQUAL: return Expr::Operator::kNotEqual;
    case ExpressionType::COMPARE_LESSTHAN: return Expr::Operator::kLess;
    case ExpressionType::COMPARE_LESSTHANOREQUALTO: return Expr::Operator::kLessOrEqual;
    case ExpressionType::COMPARE_GREATERTHAN: return Expr::Operator::kGreater;
    case ExpressionType::COMPARE_GREATERTHANOREQUALTO: return Expr::Operator::kGreaterOrEqual;
    default: return std::nullopt;
  }
}

/// The pattern of LIKE that matches just `text`, with a backslash as its escape.
std::string escaped_for_like(const std::string& text) {
  std::string pattern;
  for (const char c : text) {
    if (c == '%' || c == '_' || c == '\\') pattern += '\\';
    pattern += c;
  }
  return pattern;
}

/// A collation or a cast wraps the column in a function, which stops the translation as any other function does.
class Translator {
 public:
  Translator(ClientContext& client, const OpenTable& table, const QueryColumn& column)
      : client_(client), table_(table), column_(column) {}

  std::optional<Expr> condition(const Expression& expression) const {
    switch (expression.GetExpressionClass()) {
      case ExpressionClass::BOUND_CONJUNCTION: return junction(expression.Cast<duckdb::BoundConjunctionExpression>());
      case ExpressionClass::BOUND_OPERATOR: return operation(expression.Cast<duckdb::BoundOperatorExpression>());
      case ExpressionClass::BOUND_FUNCTION: return call(expression.Cast<BoundFunctionExpression>());
      default: return compare(expression, ExpressionType::COMPARE_EQUAL, Value::BOOLEAN(true));
    }
  }

 private:
  /// The column or field that `expression` is.
  std::optional<QueryColumn> subject(const Expression& expression) const {
    if (expression.GetExpressionClass() == ExpressionClass::BOUND_REF) {
      return expression.GetReturnType() == column_.type ? std::optional(column_) : std::nullopt;
    }
    if (expression.GetExpressionClass() != ExpressionClass::BOUND_FUNCTION) return std::nullopt;
    const auto& extraction = expression.Cast<BoundFunctionExpression>();
    idx_t field = 0;
    if (!duckdb::TryGetStructExtractChildIndex(extraction, field)) return std::nullopt;
    std::optional<QueryColumn> parent = subject(*extraction.GetChildren()[0]);
    if (!parent || !has_separate_fields(parent->type)) return std::nullopt;
    parent->path.push_back(static_cast<uint32_t>(field));
    return stored_column(client_, table_, parent->path);
  }

  std::optional<Expr> junction(const duckdb::BoundConjunctionExpression& junction) const {
    std::vector<Expr> parts;
    for (const auto& child : junction.GetChildren()) {
      std::optional<Expr> part = condition(*child);
      if (!part) return std::nullopt;
      parts.push_back(*std::move(part));
    }
    return junction.GetExpressionType() == ExpressionType::CONJUNCTION_AND ? Expr::all_of(parts) : Expr::any_of(parts);
  }

  std::optional<Expr> operation(const duckdb::BoundOperatorExpression& operation) const {
    const Arguments& operands = operation.GetChildren();
    switch (operation.GetExpressionType()) {
      case ExpressionType::OPERATOR_NOT: return negated(condition(*operands[0]));
      case ExpressionType::OPERATOR_IS_NULL: return null_test(*operands[0]);
      case ExpressionType::OPERATOR_IS_NOT_NULL: return negated(null_test(*operands[0]));
      case ExpressionType::COMPARE_IN: return membership(operands);
      case ExpressionType::COMPARE_NOT_IN: return negated(membership(operands));
      default: return std::nullopt;
    }
  }

  std::optional<Expr> call(const BoundFunctionExpression& call) const {
    const Arguments& arguments = call.GetChildren();
    if (duckdb::BoundComparisonExpression::IsComparison(call)) {
      if (const Value* right = constant_in(*arguments[1])) {
        return compare(*arguments[0], call.GetExpressionType(), *right);
      }
      return compare(*arguments[1], duckdb::FlipComparisonExpression(call.GetExpressionType()), *arguments[0]);
    }
    if (call.GetExpressionType() == ExpressionType::COMPARE_BETWEEN) return between(call);
    if (const auto optional = duckdb::ExpressionFilter::GetOptionalFilterChild(call)) return condition(*optional);
    if (call_of(call, duckdb::DynamicFilterScalarFun::NAME)) return moving_bound(call);
    if (std::optional<Expr> match = text_match(call)) return match;
    return compare(call, ExpressionType::COMPARE_EQUAL, Value::BOOLEAN(true));
  }

  std::optional<Expr> compare(const Expression& left, ExpressionType comparison, const Expression& right) const {
    const Value* value = constant_in(right);
    return value ? compare(left, comparison, *value) : std::nullopt;
  }

  std::optional<Expr> compare(const Expression& left, ExpressionType comparison, const Value& right) const {
    const std::optional<QueryColumn> column = subject(left);
    const std::optional<Expr::Operator> known = operator_of(comparison);
    if (!column || !column->is_comparable || !known || right.type() != column->type) return std::nullopt;
    return Expr::compare(column->path, *known, to_literal(right));
  }

  std::optional<Expr> between(const BoundFunctionExpression& call) const {
    using Between = duckdb::BoundBetweenExpression;
    const auto low = compare(Between::Input(call), Between::LowerComparisonType(call), Between::LowerBound(call));
    const auto high = compare(Between::Input(call), Between::UpperComparisonType(call), Between::UpperBound(call));
    return low && high ? std::optional(Expr::all_of({*low, *high})) : std::nullopt;
  }

  std::optional<Expr> moving_bound(const BoundFunctionExpression& call) const {
    const auto& bound = call.BindInfo()->Cast<duckdb::DynamicFilterFunctionData>().filter_data;
    if (!bound || !bound->initialized) return std::nullopt;
    return condition(*bound->ToExpression(*call.GetChildren()[0]));
  }

  std::optional<Expr> null_test(const Expression& operand) const {
    const std::optional<QueryColumn> column = subject(operand);
    // An extension may have nulls of its own, as a VARIANT does.
    if (!column || (column->arrow->HasExtension() && !column->is_comparable)) return std::nullopt;
    return Expr::is_null(column->path);
  }

  std::optional<Expr> membership(const Arguments& operands) const {
    const std::optional<QueryColumn> column = subject(*operands[0]);
    if (!column || !column->is_comparable) return std::nullopt;
    std::vector<Literal> values;
    for (const auto& operand : std::span(operands).subspan(1)) {
      const Value* value = constant_in(*operand);
      if (value == nullptr || value->type() != column->type) return std::nullopt;
      values.push_back(to_literal(*value));
    }
    return Expr::is_in(column->path, std::move(values));
  }

  /// DuckDB's optimiser turns the simpler patterns of LIKE into contains, prefix and suffix.
  std::optional<Expr> text_match(const BoundFunctionExpression& call) const {
    const Arguments& arguments = call.GetChildren();
    const Value* value = arguments.size() == 2 ? constant_in(*arguments[1]) : nullptr;
    if (value == nullptr || value->IsNull() || value->type() != LogicalType::VARCHAR) return std::nullopt;
    const std::optional<QueryColumn> column = subject(*arguments[0]);
    if (!column || !column->is_comparable || column->type != LogicalType::VARCHAR) return std::nullopt;

    const duckdb::Identifier& function = call.Function().GetName();
    const std::string& text = duckdb::StringValue::Get(*value);
    if (function == "~~") return Expr::like(column->path, text);
    if (function == "!~~") return Expr::negation(Expr::like(column->path, text));
    const std::string pattern = escaped_for_like(text);
    if (function == "contains") return Expr::like(column->path, "%" + pattern + "%", '\\');
    if (function == "prefix" || function == "starts_with") return Expr::like(column->path, pattern + "%", '\\');
    if (function == "suffix" || function == "ends_with") return Expr::like(column->path, "%" + pattern, '\\');
    return std::nullopt;
  }

  static std::optional<Expr> negated(const std::optional<Expr>& part) {
    return part ? std::optional(Expr::negation(*part)) : std::nullopt;
  }

  ClientContext& client_;
  const OpenTable& table_;
  const QueryColumn& column_;
};

}  // namespace

std::optional<Expr> translate(ClientContext& client, const OpenTable& table, const QueryColumn& column,
                              const Expression& filter) {
  if (column.generated || column.is_cast()) return std::nullopt;
  return Translator(client, table, column).condition(filter);
}

const BoundFunctionExpression* call_of(const Expression& expression, const char* function) {
  if (expression.GetExpressionClass() != ExpressionClass::BOUND_FUNCTION) return nullptr;
  const auto& call = expression.Cast<BoundFunctionExpression>();
  return call.Function().GetName() == function ? &call : nullptr;
}

}  // namespace tailrace::duck
