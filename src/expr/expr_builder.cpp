// Expr's constructors, which make the syntax that the parser would.
#include <algorithm>

#include "base/error.h"
#include "base/limits.h"
#include "expr/lexer.h"
#include "expr/syntax.h"

namespace tailrace {

class ExprBuilder {
 public:
  static Expr leaf(Syntax::Kind kind, std::vector<Operand> operands, Comparison comparison = {}) {
    Syntax root{.kind = kind, .operands = std::move(operands), .comparison = comparison};
    return Expr(std::make_shared<const Expr::Tree>(Expr::Tree{.root = std::move(root)}));
  }

  static Expr around(Syntax::Kind kind, const std::vector<Expr>& parts) {
    Expr::Tree tree{.root = {.kind = kind}};
    for (const Expr& part : parts) {
      tree.depth = std::max(tree.depth, part.tree_->depth + 1);
      if (tree.depth > limits::kFilterDepth) {
        fail(ErrorCode::kLimit, "the filter is nested deeper than {} levels", limits::kFilterDepth);
      }
      tree.root.children.push_back(part.tree_->root);
      if (!part.sql().empty()) forget_positions(tree.root.children.back());
    }
    return Expr(std::make_shared<const Expr::Tree>(std::move(tree)));
  }

  static Operand column(Expr::Column column) {
    if (auto* name = std::get_if<std::string>(&column)) return {.position = kNoPosition, .name = {std::move(*name)}};
    return {.position = kNoPosition, .path = std::get<ColumnPath>(std::move(column))};
  }

  static Operand value(Literal value) { return {.position = kNoPosition, .literal = std::move(value)}; }

  static Comparison outcomes(Expr::Operator comparison) {
    switch (comparison) {
      case Expr::Operator::kEqual: return kEquals;
      case Expr::Operator::kNotEqual: return kEquals.negated();
      case Expr::Operator::kLess: return kNotBelow.negated();
      case Expr::Operator::kLessOrEqual: return kNotAbove;
      case Expr::Operator::kGreater: return kNotAbove.negated();
      case Expr::Operator::kGreaterOrEqual: return kNotBelow;
    }
    fail(ErrorCode::kInvalidArgument, "{} is no comparison", static_cast<int>(comparison));
  }

 private:
  /// A part that was parsed leaves its text behind.
  static void forget_positions(Syntax& syntax) {
    for (Operand& operand : syntax.operands) operand.position = kNoPosition;
    for (Syntax& child : syntax.children) forget_positions(child);
  }
};

Expr Expr::compare(Column column, Operator comparison, Literal value) {
  return ExprBuilder::leaf(Syntax::Kind::kCompare,
                           {ExprBuilder::column(std::move(column)), ExprBuilder::value(std::move(value))},
                           ExprBuilder::outcomes(comparison));
}

Expr Expr::compare_columns(Column left, Operator comparison, Column right) {
  return ExprBuilder::leaf(Syntax::Kind::kCompare,
                           {ExprBuilder::column(std::move(left)), ExprBuilder::column(std::move(right))},
                           ExprBuilder::outcomes(comparison));
}

Expr Expr::is_null(Column column) {
  return ExprBuilder::leaf(Syntax::Kind::kIsNull, {ExprBuilder::column(std::move(column))});
}

Expr Expr::is_in(Column column, std::vector<Literal> values) {
  std::vector<Operand> operands = {ExprBuilder::column(std::move(column))};
  for (Literal& value : values) operands.push_back(ExprBuilder::value(std::move(value)));
  return ExprBuilder::leaf(Syntax::Kind::kIn, std::move(operands));
}

Expr Expr::like(Column column, const std::string& pattern, std::optional<char> escape) {
  std::vector<Operand> operands = {ExprBuilder::column(std::move(column)), ExprBuilder::value(pattern)};
  if (escape) operands.push_back(ExprBuilder::value(std::string(1, *escape)));
  return ExprBuilder::leaf(Syntax::Kind::kLike, std::move(operands));
}

Expr Expr::all_of(const std::vector<Expr>& parts) { return ExprBuilder::around(Syntax::Kind::kAnd, parts); }
Expr Expr::any_of(const std::vector<Expr>& parts) { return ExprBuilder::around(Syntax::Kind::kOr, parts); }
Expr Expr::negation(const Expr& part) { return ExprBuilder::around(Syntax::Kind::kNot, {part}); }

}  // namespace tailrace
