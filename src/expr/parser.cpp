// Expr::parse, by recursive descent:
//
//   any       = all {OR all}
//   all       = negation {AND negation}
//   negation  = NOT negation | "(" any ")" | predicate
//   predicate = operand [comparison operand | IS [NOT] NULL | [NOT] BETWEEN operand AND operand
//                        | [NOT] IN ("(" operand {"," operand} ")" | "?") | [NOT] LIKE operand [ESCAPE operand]]
#include <algorithm>
#include <optional>

#include "base/error.h"
#include "base/limits.h"
#include "expr/lexer.h"
#include "expr/syntax.h"
#include "values/calendar.h"
#include "values/parse.h"

namespace tailrace {
namespace {

constexpr std::string_view kReservedWords[] = {"AND", "OR", "NOT", "IS", "IN", "BETWEEN", "LIKE"};

constexpr std::pair<std::string_view, Comparison> kComparisons[] = {
    {"=", kEquals},    {"==", kEquals},       {"<>", {true, false, true}}, {"!=", {true, false, true}},
    {"<=", kNotAbove}, {"<", {.less = true}}, {">=", kNotBelow},           {">", {.greater = true}},
};

Syntax negate(Syntax inner) {
  Syntax outer{Syntax::Kind::kNot};
  outer.children.push_back(std::move(inner));
  return outer;
}

Syntax compare(Operand left, Comparison comparison, Operand right) {
  return {.kind = Syntax::Kind::kCompare, .operands = {std::move(left), std::move(right)}, .comparison = comparison};
}

class Parser {
 public:
  Parser(std::string_view sql, const std::vector<Literal>& params)
      : sql_(sql), params_(params), token_(read_token(sql, 0)) {}

  Syntax parse() {
    Syntax root = any();
    if (token_.kind != FilterToken::Kind::kEnd) fail_expected("AND, OR or the end of the filter");
    if (used_params_ != params_.size()) {
      fail(ErrorCode::kInvalidArgument, "the filter has {} \"?\" for {} params", used_params_, params_.size());
    }
    return root;
  }

 private:
  Syntax any() { return junction(Syntax::Kind::kOr, "OR", &Parser::all); }
  Syntax all() { return junction(Syntax::Kind::kAnd, "AND", &Parser::negation); }

  Syntax junction(Syntax::Kind kind, std::string_view keyword, Syntax (Parser::*part)()) {
    Syntax joined{kind};
    do {
      joined.children.push_back((this->*part)());
    } while (accept(keyword));
    return joined.children.size() == 1 ? std::move(joined.children.front()) : std::move(joined);
  }

  Syntax negation() {
    if (!token_.is("NOT") && !token_.is("(")) {
      if (++conditions_ > limits::kFilterConditions) {
        fail_in_filter(sql_, token_.position,
                       format("over the limit of {} conditions; an IN list counts as one", limits::kFilterConditions),
                       ErrorCode::kLimit);
      }
      return predicate(operand());
    }
    if (++depth_ > limits::kFilterDepth) {
      fail_in_filter(sql_, token_.position, format("nested deeper than {} levels", limits::kFilterDepth),
                     ErrorCode::kLimit);
    }
    Syntax inner = take().is("NOT") ? negate(negation()) : parenthesised();
    --depth_;
    return inner;
  }

  Syntax parenthesised() {
    Syntax inner = any();
    expect(")");
    // As in `(fare) > 10`, the parentheses may have held just the start of a predicate.
    return inner.kind == Syntax::Kind::kValue ? predicate(std::move(inner.operands.front())) : std::move(inner);
  }

  Syntax predicate(Operand subject) {
    for (const auto& [symbol, comparison] : kComparisons) {
      if (accept(symbol)) return compare(std::move(subject), comparison, operand());
    }
    const bool is_null_test = accept("IS");
    const bool negated = accept("NOT");
    Syntax result{.kind = Syntax::Kind::kValue, .operands = {std::move(subject)}};
    if (is_null_test) {
      expect("NULL");
      result.kind = Syntax::Kind::kIsNull;
    } else if (accept("BETWEEN")) {
      result = between(result.operands.front());
    } else if (accept("IN")) {
      result.kind = Syntax::Kind::kIn;
      append_list(result.operands);
    } else if (accept("LIKE")) {
      result.kind = Syntax::Kind::kLike;
      result.operands.push_back(operand());
      if (accept("ESCAPE")) result.operands.push_back(operand());
    } else if (negated) {
      fail_expected("IN, LIKE or BETWEEN");
    }
    return negated ? negate(std::move(result)) : std::move(result);
  }

  Syntax between(const Operand& subject) {
    Syntax both{Syntax::Kind::kAnd};
    both.children.push_back(compare(subject, kNotBelow, operand()));
    expect("AND");
    both.children.push_back(compare(subject, kNotAbove, operand()));
    return both;
  }

  void append_list(std::vector<Operand>& operands) {
    if (token_.is("?")) {
      const Operand param = operand();
      const auto* list = std::get_if<Literal::List>(&param.literal.value());
      if (list == nullptr) fail_in_filter(sql_, param.position, "the param after IN must be a list");
      count_list_items(list->items.size(), param.position);
      for (const Literal& item : list->items) operands.push_back({.position = param.position, .literal = item});
      return;
    }
    expect("(");
    do {
      count_list_items(1, token_.position);
      operands.push_back(operand());
    } while (accept(","));
    expect(")");
  }

  void count_list_items(uint64_t count, size_t position) {
    list_items_ += count;
    if (list_items_ <= limits::kFilterListItems) return;
    fail_in_filter(sql_, position, format("the IN lists have over the limit of {} items", limits::kFilterListItems),
                   ErrorCode::kLimit);
  }

  Operand operand() {
    Operand result{.position = token_.position};
    if (std::optional<Literal> value = literal()) {
      result.literal = std::move(*value);
      return result;
    }
    const bool is_reserved = std::ranges::any_of(kReservedWords, [&](auto word) { return token_.is(word); });
    if (is_reserved || !at_name()) fail_expected("a column or a value");
    result.name.push_back(take().unquoted());
    while (accept(".")) {
      if (!at_name()) fail_expected("the name of a field");
      result.name.push_back(take().unquoted());
    }
    if (token_.is("(")) fail_in_filter(sql_, result.position, "filters have no functions");
    return result;
  }

  std::optional<Literal> literal() {
    if (accept("NULL")) return Literal();
    if (accept("TRUE")) return Literal(true);
    if (accept("FALSE")) return Literal(false);
    if (token_.is("?")) return param();
    if (token_.kind == FilterToken::Kind::kString) return Literal(take().unquoted());
    if (token_.kind == FilterToken::Kind::kNumber || token_.is("-") || token_.is("+")) return number();
    // These words also name columns, which no string ever follows.
    const bool is_type = token_.is("DATE") || token_.is("TIME") || token_.is("TIMESTAMP") || token_.is("TIMESTAMPTZ");
    if (is_type && following().kind == FilterToken::Kind::kString) return temporal();
    return std::nullopt;
  }

  Literal param() {
    if (used_params_ == params_.size()) fail_in_filter(sql_, token_.position, "no param is left for this \"?\"");
    take();
    return params_[used_params_++];
  }

  Literal number() {
    std::string text(token_.kind == FilterToken::Kind::kSymbol ? take().text : "");
    if (token_.kind != FilterToken::Kind::kNumber || !DecimalText::parse(token_.text)) fail_expected("a number");
    text += take().text;
    return Literal::Decimal{std::move(text)};
  }

  Literal temporal() {
    const FilterToken type = take();
    const FilterToken string = take();
    const std::string text = string.unquoted();
    if (type.is("TIME")) {
      if (const auto time = parse_time(text)) return Literal::Time{time->nanoseconds};
      fail_in_filter(sql_, string.position, "expected a time such as '23:59:59'");
    }
    if (type.is("DATE")) {
      // A timestamp at midnight compares as the date does, and has room for every year.
      if (const auto days = parse_date(text)) return Literal::Timestamp{*days * kSecondsPerDay};
      fail_in_filter(sql_, string.position, "expected a date such as '2024-12-31'");
    }
    if (const auto instant = parse_timestamp(text)) return Literal::Timestamp{instant->seconds, instant->nanoseconds};
    fail_in_filter(sql_, string.position, "expected a timestamp such as '2024-12-31 23:59:59'");
  }

  bool at_name() const {
    return token_.kind == FilterToken::Kind::kWord || token_.kind == FilterToken::Kind::kQuotedName;
  }
  FilterToken following() const { return read_token(sql_, token_.position + token_.text.size()); }
  FilterToken take() { return std::exchange(token_, following()); }

  bool accept(std::string_view spelling) {
    if (!token_.is(spelling)) return false;
    take();
    return true;
  }

  void expect(std::string_view spelling) {
    if (!accept(spelling)) fail_expected(format("\"{}\"", spelling));
  }

  [[noreturn]] void fail_expected(std::string_view wanted) const {
    const char* found = token_.kind == FilterToken::Kind::kEnd ? ", but the filter ends" : "";
    fail_in_filter(sql_, token_.position, format("expected {}{}", wanted, found));
  }

  std::string_view sql_;
  const std::vector<Literal>& params_;
  FilterToken token_;
  size_t used_params_ = 0;
  uint64_t conditions_ = 0;
  uint64_t list_items_ = 0;
  unsigned depth_ = 0;
};

}  // namespace

Expr Expr::parse(std::string_view sql, const std::vector<Literal>& params) {
  if (sql.size() > limits::kFilterBytes) {
    fail(ErrorCode::kLimit, "the filter has {} bytes, over the limit of {}", sql.size(), limits::kFilterBytes);
  }
  return Expr(std::make_shared<const Tree>(Tree{std::string(sql), Parser(sql, params).parse()}));
}

const std::string& Expr::sql() const { return tree_->sql; }

}  // namespace tailrace
