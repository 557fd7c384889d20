// Conditions on one column, or on none.
#include "expr/condition.h"
#include "expr/membership.h"

namespace tailrace {
namespace {

class Constant final : public Condition {
 public:
  explicit Constant(bool value) : Condition(Cost::kVectorized), value_(value) {}

  Bitmap mark(std::span<const ArrayPtr>, const Selection& rows) const override { return {rows.size(), value_}; }

  Verdicts judge(RowRange rows, const Evidence&) const override {
    return {{rows, value_ ? Verdict::kAll : Verdict::kNone}};
  }

 private:
  bool value_;
};

class ColumnCondition : public Condition {
 public:
  ColumnCondition(Cost cost, const FilterColumn& column) : Condition(cost), index_(column.index), path_(column.path) {}

  Bitmap mark(std::span<const ArrayPtr> arrays, const Selection& rows) const final {
    return mark_array(*arrays[index_], rows);
  }

  Verdicts judge(RowRange rows, const Evidence& evidence) const override {
    Verdicts verdicts{{rows, Verdict::kSome}};
    for (const Evidence::Zones& zones : evidence.zones) {
      verdicts = refine(verdicts, Verdict::kSome, [&](RowRange part) { return judge_zones(part, zones(path_, part)); });
    }
    return verdicts;
  }

 protected:
  virtual Bitmap mark_array(const Array& array, const Selection& rows) const = 0;
  virtual Verdict judge_zone(const Zone& zone) const = 0;

  const ColumnPath& path() const { return path_; }

 private:
  Verdicts judge_zones(RowRange rows, const std::vector<Zone>& zones) const {
    Verdicts verdicts;
    for (const Zone& zone : zones) {
      const RowRange covered = intersect(zone.rows, rows);
      if (covered.empty()) continue;
      append_verdict(verdicts, {rows.begin, covered.begin}, Verdict::kSome);
      append_verdict(verdicts, covered, judge_zone(zone));
      rows.begin = covered.end;
    }
    append_verdict(verdicts, rows, Verdict::kSome);
    return verdicts;
  }

  size_t index_;
  ColumnPath path_;
};

class NullCondition final : public ColumnCondition {
 public:
  NullCondition(const FilterColumn& column, bool negated)
      : ColumnCondition(Cost::kVectorized, column), negated_(negated) {}

 private:
  Bitmap mark_array(const Array& array, const Selection& rows) const override {
    Bitmap marks = array.validity(rows);
    if (marks.empty()) return {rows.size(), negated_};
    if (!negated_) marks.invert();
    return marks;
  }

  Verdict judge_zone(const Zone& zone) const override {
    if (zone.statistics.null_count == 0U) return negated_ ? Verdict::kAll : Verdict::kNone;
    if (zone.statistics.null_count == zone.rows.size()) return negated_ ? Verdict::kNone : Verdict::kAll;
    return Verdict::kSome;
  }

  bool negated_;
};

/// The values of a set that has only a few, as a Bloom filter or a dictionary is asked for them. Otherwise none.
std::vector<Scalar> values_to_probe(const ValueSet& set, const Type& type) {
  // Every value adds to the chance that a Bloom filter answers "maybe".
  constexpr size_t kMostValues = 256;
  const std::vector<Scalar>& edges = set.edges();
  if (type.kind == Kind::kBool || edges.size() % 2 == 1) return {};
  std::vector<Scalar> values;
  for (size_t i = 0; i < edges.size(); i += 2) {
    if (!is_known(edges[i])) return {};
    // Neighbouring integers share an interval. Strings and floats that follow each other are not worth the trouble.
    const bool may_be_several = !has_string_keys(type) && !type.has_float();
    for (Scalar key = edges[i]; key != edges[i + 1]; key = next_key(key)) {
      if (values.size() == kMostValues || (key != edges[i] && !may_be_several)) return {};
      values.push_back(key);
    }
  }
  if (!type.has_float()) return values;
  for (Scalar& value : values) {
    const auto key = static_cast<int64_t>(std::get<Int256>(value).low());
    if (key == kNanKey) return {};  // NaNs have many bit patterns.
    value = float_of_key(key);
  }
  return values;
}

class ValueCondition final : public ColumnCondition {
 public:
  /// How a set of keys stands to the values that pass.
  enum class Fit { kExact, kSuperset };

  ValueCondition(Cost cost, const FilterColumn& column, SignedTest test, ValueSet keys, Fit fit)
      : ColumnCondition(cost, column),
        type_(column.field.type),
        test_(std::move(test)),
        keys_(std::move(keys)),
        fit_(fit),
        takes_nan_(type_->has_float() && keys_.contains(Int256(kNanKey))),
        probed_values_(values_to_probe(keys_, *type_)) {}

  Verdicts judge(RowRange rows, const Evidence& evidence) const override {
    Verdicts by_zones = ColumnCondition::judge(rows, evidence);
    if (!evidence.probe || probed_values_.empty()) return by_zones;
    return refine(by_zones, Verdict::kSome, [&](RowRange part) {
      Verdicts verdicts;
      for (const RowRange found : evidence.probe(path(), probed_values_, part)) {
        const RowRange kept = intersect(found, part);
        if (kept.empty()) continue;
        append_verdict(verdicts, {part.begin, kept.begin}, Verdict::kNone);
        append_verdict(verdicts, kept, Verdict::kSome);
        part.begin = kept.end;
      }
      append_verdict(verdicts, part, Verdict::kNone);
      return verdicts;
    });
  }

  void add_probed_columns(std::vector<ColumnPath>& columns) const override {
    if (!probed_values_.empty()) columns.push_back(path());
  }

 private:
  Bitmap mark_array(const Array& array, const Selection& rows) const override {
    Bitmap marks = array.test(*test_.test, rows);
    if (test_.negated) marks.invert();
    if (const Bitmap valid = array.validity(rows); !valid.empty()) marks.and_with(valid.view());
    return marks;
  }

  Verdict judge_zone(const Zone& zone) const override {
    const Statistics& known = zone.statistics;
    if (known.null_count == zone.rows.size()) return Verdict::kNone;
    const Scalar min = key_of(known.min);
    const Scalar max = key_of(known.max);
    // The bounds say nothing of NaN or of null.
    const bool may_have_nan = type_->has_float() && known.nan_count != 0U;
    const bool may_have_null = type_->nullable && known.null_count != 0U;
    if (!keys_.overlaps(min, max) && !(may_have_nan && takes_nan_)) return Verdict::kNone;
    const bool may_fail = fit_ != Fit::kExact || may_have_null || (may_have_nan && !takes_nan_);
    return !may_fail && keys_.covers(min, max) ? Verdict::kAll : Verdict::kSome;
  }

  TypePtr type_;
  SignedTest test_;
  ValueSet keys_;
  Fit fit_;
  bool takes_nan_;
  std::vector<Scalar> probed_values_;
};

}  // namespace

ConditionPtr constant_condition(bool value) { return std::make_shared<Constant>(value); }

ConditionPtr null_condition(const FilterColumn& column, bool negated) {
  if (!column.field.type->nullable) return constant_condition(negated);
  return std::make_shared<NullCondition>(column, negated);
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
  return std::make_shared<ValueCondition>(cost, column, std::move(test), std::move(inside),
                                          ValueCondition::Fit::kExact);
}

ConditionPtr like_condition(const FilterColumn& column, LikePattern pattern, bool negated) {
  ValueSet bounds = negated ? ValueSet::all_of(*column.field.type) : pattern.bounds();
  SignedTest test{make_like_test(std::move(pattern)), negated};
  return std::make_shared<ValueCondition>(Condition::Cost::kSearch, column, std::move(test), std::move(bounds),
                                          ValueCondition::Fit::kSuperset);
}

}  // namespace tailrace
