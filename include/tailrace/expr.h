#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "tailrace/export.h"

namespace tailrace {

/// A value for a filter's `?`, or for `fill_null`. It takes the type of the column that it meets.
/// It converts implicitly, as in `{10.5, "Oslo", nullptr, Literal::Date{20'000}}`.
class Literal {
 public:
  /// An exact number of any size, such as "-12.50" or "1E+30".
  struct Decimal {
    std::string text;
  };
  struct Binary {
    std::string bytes;
  };
  struct Date {
    int32_t days;  ///< Since 1970-01-01.
  };
  struct Time {
    int64_t nanoseconds;  ///< Since midnight.
  };
  /// Since 1970-01-01 00:00:00 UTC. The two parts are added, so either can hold the whole.
  struct Timestamp {
    int64_t seconds = 0;
    int64_t nanoseconds = 0;
  };
  /// The two parts are added.
  struct Duration {
    int64_t seconds = 0;
    int64_t nanoseconds = 0;
  };
  /// For `IN ?`, and to fill a list column.
  struct List {
    std::vector<Literal> items;
  };

  /// Null is std::monostate, and text is std::string.
  using Value = std::variant<std::monostate, bool, int64_t, uint64_t, double, Decimal, std::string, Binary, Date, Time,
                             Timestamp, Duration, List>;

  Literal() = default;
  Literal(std::nullptr_t) {}
  template <std::integral Integer>
  Literal(Integer value) {
    if constexpr (std::same_as<Integer, bool>) {
      value_ = value;
    } else if constexpr (std::signed_integral<Integer>) {
      value_ = int64_t{value};
    } else {
      value_ = uint64_t{value};
    }
  }
  Literal(double value) : value_(value) {}
  template <std::convertible_to<std::string_view> Text>
  Literal(const Text& text) : value_(std::string(std::string_view(text))) {}
  Literal(Decimal value) : value_(std::move(value)) {}
  Literal(Binary value) : value_(std::move(value)) {}
  Literal(Date value) : value_(value) {}
  Literal(Time value) : value_(value) {}
  Literal(Timestamp value) : value_(value) {}
  Literal(Duration value) : value_(value) {}
  Literal(List value) : value_(std::move(value)) {}

  const Value& value() const { return value_; }
  bool is_null() const { return value_.index() == 0; }

 private:
  Value value_;
};

/// The index of a column in a schema, then that of a field in each struct on the way down.
using ColumnPath = std::vector<std::uint32_t>;

/// A filter on rows, not yet tied to any table. Immutable; copies share their state and are safe to use from any
/// thread.
class TAILRACE_API Expr {
 public:
  /// Parses the condition of an SQL WHERE clause. Each `?` takes the next of `params`, as a value and never as SQL.
  /// Throws Error: kInvalidArgument, pointing at the place, or kLimit. Names and types are checked by the scan.
  static Expr parse(std::string_view sql, const std::vector<Literal>& params = {});

  /// A name, which may reach into structs, as in "trip.fare", or a path of indices.
  using Column = std::variant<std::string, ColumnPath>;

  enum class Operator { kEqual = 1, kNotEqual, kLess, kLessOrEqual, kGreater, kGreaterOrEqual };

  // These build what parse() would, for a host that already has a tree. Nesting too deep is kLimit.
  static Expr compare(Column column, Operator comparison, Literal value);
  static Expr compare_columns(Column left, Operator comparison, Column right);
  static Expr is_null(Column column);
  static Expr is_in(Column column, std::vector<Literal> values);
  static Expr like(Column column, const std::string& pattern, std::optional<char> escape = std::nullopt);
  /// AND, which is true of no parts, and OR, which is false of none.
  static Expr all_of(const std::vector<Expr>& parts);
  static Expr any_of(const std::vector<Expr>& parts);
  /// NOT, which leaves null as it is.
  static Expr negation(const Expr& part);

  /// The text that was parsed. Empty for one that was built.
  const std::string& sql() const;

 private:
  struct Tree;
  friend class Binder;
  friend class ExprBuilder;

  explicit Expr(std::shared_ptr<const Tree> tree) : tree_(std::move(tree)) {}

  std::shared_ptr<const Tree> tree_;
};

}  // namespace tailrace
