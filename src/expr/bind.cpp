#include "expr/bind.h"

#include <deque>
#include <map>

#include "base/error.h"
#include "expr/condition.h"
#include "expr/lexer.h"
#include "expr/syntax.h"

namespace tailrace {
namespace {

class BoundPruner final : public Pruner {
 public:
  BoundPruner(std::vector<ColumnPath> columns, ConditionPtr root)
      : columns_(std::move(columns)), root_(std::move(root)) {
    root_->add_probed_columns(probed_columns_);
    std::ranges::sort(probed_columns_);
    probed_columns_.erase(std::unique(probed_columns_.begin(), probed_columns_.end()), probed_columns_.end());
  }

  const std::vector<ColumnPath>& columns() const override { return columns_; }
  const std::vector<ColumnPath>& probed_columns() const override { return probed_columns_; }
  Verdicts judge(RowRange rows, const Evidence& evidence) const override { return root_->judge(rows, evidence); }

 private:
  std::vector<ColumnPath> columns_;
  std::vector<ColumnPath> probed_columns_;
  ConditionPtr root_;
};

class BoundFilter final : public Filter {
 public:
  BoundFilter(std::vector<ColumnPath> columns, ConditionPtr root)
      : columns_(std::move(columns)), root_(std::move(root)) {}

  const std::vector<ColumnPath>& columns() const override { return columns_; }

  Selection apply(std::span<const ArrayPtr> arrays, const Selection& rows) const override {
    return rows.empty() ? rows : rows.filter(root_->mark(arrays, rows).view());
  }

  PrunerPtr pruner() const override { return std::make_shared<BoundPruner>(columns_, root_); }

 private:
  std::vector<ColumnPath> columns_;
  ConditionPtr root_;
};

/// Gathers the parts of one AND or OR, and merges all sets on one column into one.
class JunctionBuilder {
 public:
  explicit JunctionBuilder(Connective connective) : connective_(connective) {}

  Connective connective() const { return connective_; }

  void add(ConditionPtr condition) { conditions_.push_back(std::move(condition)); }

  void add(const FilterColumn& column, ValueSet set) {
    ColumnSets& entry = sets_[column.index];
    entry.column = &column;
    entry.sets.push_back(std::move(set));
  }

  /// A junction that came down to one set, as NOT BETWEEN does, goes on merging.
  void add(JunctionBuilder inner) {
    if (!inner.conditions_.empty() || inner.sets_.size() != 1) return add(inner.finish());
    ColumnSets& only = inner.sets_.begin()->second;
    add(*only.column, inner.merge(only));
  }

  ConditionPtr finish() {
    for (auto& [index, entry] : sets_) add(set_condition(*entry.column, merge(entry)));
    return junction_condition(connective_, std::move(conditions_));
  }

 private:
  struct ColumnSets {
    const FilterColumn* column = nullptr;
    std::vector<ValueSet> sets;
  };

  ValueSet merge(ColumnSets& entry) const {
    if (connective_ == Connective::kOr) return ValueSet::union_of(std::move(entry.sets));
    return ValueSet::intersection_of(std::move(entry.sets));
  }

  Connective connective_;
  std::map<size_t, ColumnSets> sets_;
  std::vector<ConditionPtr> conditions_;
};

/// The type in which a literal is compared with another; null for text, which takes the other's.
TypePtr natural_type(const Literal& literal) {
  const Literal::Value& value = literal.value();
  if (std::holds_alternative<std::string>(value)) return nullptr;
  if (std::holds_alternative<Literal::Binary>(value)) return binary_type();
  if (std::holds_alternative<bool>(value)) return bool_type();
  if (std::holds_alternative<Literal::Time>(value)) return temporal_type(Kind::kTime, TimeUnit::kNano);
  if (std::holds_alternative<Literal::Duration>(value)) return temporal_type(Kind::kDuration, TimeUnit::kNano);
  if (std::holds_alternative<Literal::Date>(value) || std::holds_alternative<Literal::Timestamp>(value)) {
    return temporal_type(Kind::kTimestamp, TimeUnit::kNano);
  }
  return decimal_type(76, 38);
}

bool compare_literals(const Literal& left, Comparison comparison, const Literal& right) {
  Field field{.type = natural_type(left)};
  if (!field.type) field.type = natural_type(right);
  if (!field.type) field.type = utf8_type();
  const KeyPosition left_position = locate_literal(left, field);
  const KeyPosition right_position = locate_literal(right, field);
  if (left_position.exact) return ValueSet(comparison, right_position).contains(left_position.floor);
  if (right_position.exact) return ValueSet(comparison.mirrored(), left_position).contains(right_position.floor);
  // Both are too large or too fine for a decimal.
  field.type = number_type(NumberType::kF64);
  return comparison.accepts(float_key(round_literal(left, field)) <=> float_key(round_literal(right, field)));
}

std::string text_literal(std::string_view text) {
  std::string literal = "'";
  for (const char c : text) literal.append(c == '\'' ? 2 : 1, c);
  return literal + "'";
}

}  // namespace

/// Turns syntax into conditions, carrying NOT down to the leaves by De Morgan's laws.
class Binder {
 public:
  Binder(const Expr& expr, const Field& schema) : tree_(*expr.tree_), schema_(schema), finder_(schema) {}

  std::shared_ptr<const Filter> bind() {
    JunctionBuilder root(Connective::kAnd);
    add(tree_.root, false, root);
    ConditionPtr condition = root.finish();
    return std::make_shared<BoundFilter>(std::move(paths_), std::move(condition));
  }

 private:
  /// An operand whose name has been looked up.
  struct Term {
    size_t position;
    const FilterColumn* column;  // Null for a literal.
    const Literal& literal;

    bool is_always_null() const { return column ? column->field.type->kind == Kind::kNull : literal.is_null(); }
  };

  void add(const Syntax& syntax, bool negated, JunctionBuilder& out) {
    switch (syntax.kind) {
      case Syntax::Kind::kNot: return add(syntax.children.front(), !negated, out);
      case Syntax::Kind::kAnd:
      case Syntax::Kind::kOr:
      case Syntax::Kind::kIn: return add_junction(syntax, negated, out);
      case Syntax::Kind::kValue: return add_boolean(resolve(syntax.operands[0]), negated, out);
      case Syntax::Kind::kIsNull: return add_null_test(resolve(syntax.operands[0]), negated, out);
      case Syntax::Kind::kLike: return add_like(syntax.operands, negated, out);
      case Syntax::Kind::kCompare: {
        const Term left = resolve(syntax.operands[0]);
        const Comparison comparison = negated ? syntax.comparison.negated() : syntax.comparison;
        return add_comparison(left, comparison, resolve_value(syntax.operands[1]), out);
      }
    }
  }

  /// IN is an OR of equalities, which also gives a NULL in its list the right meaning.
  void add_junction(const Syntax& syntax, bool negated, JunctionBuilder& out) {
    const Connective connective = (syntax.kind == Syntax::Kind::kAnd) != negated ? Connective::kAnd : Connective::kOr;
    if (connective != out.connective()) {
      JunctionBuilder inner(connective);
      add_junction(syntax, negated, inner);
      return out.add(std::move(inner));
    }
    for (const Syntax& child : syntax.children) add(child, negated, out);
    if (syntax.kind != Syntax::Kind::kIn) return;
    const Term subject = resolve(syntax.operands.front());
    for (const Operand& item : std::span(syntax.operands).subspan(1)) {
      add_comparison(subject, negated ? kEquals.negated() : kEquals, resolve_value(item), out);
    }
  }

  void add_boolean(const Term& term, bool negated, JunctionBuilder& out) const {
    if (term.column && term.column->field.type->kind != Kind::kBool && !term.is_always_null()) {
      const Field& field = term.column->field;
      fail_in_filter(tree_.sql, term.position,
                     format("column \"{}\" is {}, so it needs a comparison", field.name, field.type->to_string()));
    }
    const Literal falsehood(false);
    add_comparison({term.position, nullptr, falsehood}, negated ? kEquals : kEquals.negated(), term, out);
  }

  static void add_null_test(const Term& term, bool negated, JunctionBuilder& out) {
    out.add(term.column ? null_condition(*term.column, negated)
                        : constant_condition(term.literal.is_null() != negated));
  }

  void add_comparison(const Term& left, Comparison comparison, const Term& right, JunctionBuilder& out) const {
    if (left.is_always_null() || right.is_always_null()) return out.add(constant_condition(false));
    if (right.column && !left.column) return add_comparison(right, comparison.mirrored(), left, out);
    pointing_at(right.position, [&] {
      if (right.column) {
        out.add(columns_condition(*left.column, comparison, *right.column));
      } else if (left.column) {
        out.add(*left.column, ValueSet(comparison, locate_literal(right.literal, left.column->field)));
      } else {
        out.add(constant_condition(compare_literals(left.literal, comparison, right.literal)));
      }
    });
  }

  void add_like(const std::vector<Operand>& operands, bool negated, JunctionBuilder& out) {
    const Term subject = resolve(operands[0]);
    if (subject.is_always_null() || resolve_value(operands[1]).is_always_null())
      return out.add(constant_condition(false));
    const std::string& text = text_of(operands[1], "the pattern must be text");
    const std::optional<char> escape = operands.size() > 2 ? std::optional(escape_of(operands[2])) : std::nullopt;
    LikePattern pattern = pointing_at(operands[1].position, [&] { return LikePattern(text, escape); });

    if (!subject.column || subject.column->field.type->kind != Kind::kUtf8) {
      out.add(constant_condition(pattern.matches(text_of(operands[0], "LIKE applies only to text")) != negated));
    } else if (pattern.fills_bounds()) {
      out.add(*subject.column, negated ? pattern.bounds().complement() : pattern.bounds());
    } else {
      out.add(like_condition(*subject.column, std::move(pattern), negated));
    }
  }

  const std::string& text_of(const Operand& operand, std::string_view problem) const {
    const auto* text = std::get_if<std::string>(&operand.literal.value());
    if (text == nullptr) fail_in_filter(tree_.sql, operand.position, problem);
    return *text;
  }

  char escape_of(const Operand& operand) const {
    constexpr std::string_view kProblem = "the escape must be one ASCII character";
    const std::string& text = text_of(operand, kProblem);
    if (text.size() != 1) fail_in_filter(tree_.sql, operand.position, kProblem);
    return text.front();
  }

  Term resolve(const Operand& operand) {
    if (operand.name.empty() && !operand.path) return {operand.position, nullptr, operand.literal};
    const ColumnPath path = pointing_at(operand.position, [&] {
      return operand.path ? checked_path(schema_, *operand.path) : finder_.find(operand.name);
    });
    const auto [entry, is_new] = indices_.try_emplace(path, paths_.size());
    if (is_new) {
      columns_.push_back({paths_.size(), field_at(schema_, path), path});
      paths_.push_back(path);
    }
    return {operand.position, &columns_[entry->second], operand.literal};
  }

  /// For the place where a value usually stands. An unknown name there, as in `dest = "SEA"`, is likely meant as text.
  Term resolve_value(const Operand& operand) {
    try {
      return resolve(operand);
    } catch (const Error&) {
      const std::string& name = operand.name.front();
      std::vector<std::string> columns;
      for (const Field& column : schema_.type->fields) columns.push_back(column.name);
      if (operand.name.size() > 1 || std::ranges::count(columns, name) != 0) throw;
      // A bare word may as well be a misspelt column.
      const bool is_quoted = operand.position < tree_.sql.size() && tree_.sql[operand.position] == '"';
      fail_in_filter(tree_.sql, operand.position,
                     format("there is no column \"{}\" (text goes in single quotes, as in {}){}", name,
                            text_literal(name), is_quoted ? "" : suggest_nearest(name, columns)));
    }
  }

  template <class Action>
  std::invoke_result_t<Action> pointing_at(size_t position, const Action& action) const {
    try {
      return action();
    } catch (const Error& error) {
      fail_in_filter(tree_.sql, position, error.what(), error.code());
    }
  }

  const Expr::Tree& tree_;
  const Field& schema_;
  ColumnFinder finder_;
  std::vector<ColumnPath> paths_;
  std::map<ColumnPath, size_t> indices_;
  std::deque<FilterColumn> columns_;  // Never moves them, since terms point at them.
};

std::shared_ptr<const Filter> bind_filter(const Expr& expr, const Field& schema) { return Binder(expr, schema).bind(); }

}  // namespace tailrace
