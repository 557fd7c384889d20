// The nodes of a bound filter.
//
// There is no node for NOT: binding pushes it down into the leaves. So every node answers only "is it true?", unknown
// and false need not be told apart, and no verdict of the statistics is ever negated.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "expr/filter.h"
#include "expr/like.h"

namespace tailrace {

/// A column as conditions know it.
struct FilterColumn {
  size_t index;  ///< In Filter::columns().
  Field field;
  ColumnPath path;
};

class Condition {
 public:
  /// What a row costs to test, which decides the order within AND and OR.
  enum class Cost { kVectorized, kPerRow, kSearch };

  explicit Condition(Cost cost) : cost_(cost) {}
  virtual ~Condition() = default;

  Cost cost() const { return cost_; }

  /// A bit for each of the rows, of which there is at least one, set if the condition is true.
  virtual Bitmap mark(std::span<const ArrayPtr> arrays, const Selection& rows) const = 0;

  /// As Pruner::judge().
  virtual Verdicts judge(RowRange rows, const Evidence& evidence) const = 0;

  /// Adds the columns that judge() may probe.
  virtual void add_probed_columns(std::vector<ColumnPath>& /*columns*/) const {}

 private:
  Cost cost_;
};

using ConditionPtr = std::shared_ptr<const Condition>;

ConditionPtr constant_condition(bool value);

/// IS NULL, or IS NOT NULL.
ConditionPtr null_condition(const FilterColumn& column, bool negated);

/// The column's key is in the set.
ConditionPtr set_condition(const FilterColumn& column, const ValueSet& set);

ConditionPtr like_condition(const FilterColumn& column, LikePattern pattern, bool negated);

/// Throws kInvalidArgument if the two types cannot be compared.
ConditionPtr columns_condition(const FilterColumn& left, Comparison comparison, const FilterColumn& right);

enum class Connective { kAnd, kOr };

/// For any number of parts.
ConditionPtr junction_condition(Connective connective, std::vector<ConditionPtr> parts);

}  // namespace tailrace
