// Conditions on one column, or on none.
#include "expr/condition.h"
#include "expr/membership.h"

namespace tailrace {
namespace {

class Constant final : public Condition {
 public:
  explicit Constant(bool value) : Condition(Cost::kVectorized), value_(value) {}

  Bitmap mark(std::span<const ArrayPtr>, const Selection& rows) const override { return {rows.size(), value_}; }

  std::vector<RowRange> prune(RowRange rows, const Filter::Zones&) const override {
    return value_ ? std::vector{rows} : std::vector<RowRange>();
  }

 private:
  bool value_;
};

class ColumnCondition : public Condition {
 public:
  ColumnCondition(Cost cost, size_t column) : Condition(cost), column_(column) {}

  Bitmap mark(std::span<const ArrayPtr> arrays, const Selection& rows) const final {
    return mark_array(*arrays[column_], rows);
  }

  std::vector<RowRange> prune(RowRange rows, const Filter::Zones& zones) const final {
    std::vector<RowRange> kept;
    uint64_t begin = rows.begin;
    for (const Zone& zone : zones(column_, rows)) {
      const RowRange skipped = intersect(zone.rows, {begin, rows.end});
      if (skipped.empty() || may_match(zone)) continue;
      if (begin < skipped.begin) kept.push_back({begin, skipped.begin});
      begin = skipped.end;
    }
    if (begin < rows.end) kept.push_back({begin, rows.end});
    return kept;
  }

 protected:
  virtual Bitmap mark_array(const Array& array, const Selection& rows) const = 0;
  virtual bool may_match(const Zone& zone) const = 0;

 private:
  size_t column_;
};

class NullCondition final : public ColumnCondition {
 public:
  NullCondition(size_t column, bool negated) : ColumnCondition(Cost::kVectorized, column), negated_(negated) {}

 private:
  Bitmap mark_array(const Array& array, const Selection& rows) const override {
    Bitmap marks = array.validity(rows);
    if (marks.empty()) return {rows.size(), negated_};
    if (!negated_) marks.invert();
    return marks;
  }

  bool may_match(const Zone& zone) const override {
    return zone.statistics.null_count != (negated_ ? zone.rows.size() : 0);
  }

  bool negated_;
};

class ValueCondition final : public ColumnCondition {
 public:
  /// `bounds` holds the key of every value that passes.
  ValueCondition(Cost cost, const FilterColumn& column, SignedTest test, ValueSet bounds)
      : ColumnCondition(cost, column.index),
        test_(std::move(test)),
        bounds_(std::move(bounds)),
        takes_nan_(column.field.type->has_float() && bounds_.contains(Int256(kNanKey))) {}

 private:
  Bitmap mark_array(const Array& array, const Selection& rows) const override {
    Bitmap marks = array.test(*test_.test, rows);
    if (test_.negated) marks.invert();
    if (const Bitmap valid = array.validity(rows); !valid.empty()) marks.and_with(valid.view());
    return marks;
  }

  bool may_match(const Zone& zone) const override {
    const Statistics& known = zone.statistics;
    if (known.null_count == zone.rows.size()) return false;
    if (takes_nan_ && known.nan_count != 0U) return true;  // The bounds say nothing of NaN.
    return bounds_.overlaps(key_of(known.min), key_of(known.max));
  }

  SignedTest test_;
  ValueSet bounds_;
  bool takes_nan_;
};

}  // namespace

ConditionPtr constant_condition(bool value) { return std::make_shared<Constant>(value); }

ConditionPtr null_condition(const FilterColumn& column, bool negated) {
  if (!column.field.type->nullable) return constant_condition(negated);
  return std::make_shared<NullCondition>(column.index, negated);
}

ConditionPtr set_condition(const FilterColumn& column, const ValueSet& set) {
  const TypePtr& type = column.field.type;
  const ValueSet all = ValueSet::all_of(*type);
  ValueSet inside = ValueSet::intersection_of({all, set});
  const ValueSet outside = ValueSet::intersection_of({all, set.complement()});
  if (inside.empty()) return constant_condition(false);
  if (outside.empty()) return null_condition(column, true);

  SignedTest test = make_set_test(type, inside, outside);
  const bool is_vectorized = test.test->as_range() || type->kind == Kind::kBool;
  const Condition::Cost cost = is_vectorized ? Condition::Cost::kVectorized : Condition::Cost::kPerRow;
  return std::make_shared<ValueCondition>(cost, column, std::move(test), std::move(inside));
}

ConditionPtr like_condition(const FilterColumn& column, LikePattern pattern, bool negated) {
  ValueSet bounds = negated ? ValueSet::all_of(*column.field.type) : pattern.bounds();
  SignedTest test{make_like_test(std::move(pattern)), negated};
  return std::make_shared<ValueCondition>(Condition::Cost::kSearch, column, std::move(test), std::move(bounds));
}

}  // namespace tailrace
