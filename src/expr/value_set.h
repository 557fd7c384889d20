#pragma once

#include <string_view>
#include <vector>

#include "expr/comparison.h"
#include "expr/keys.h"

namespace tailrace {

/// A set of keys (see keys.h), as intervals. Any mix of comparisons, IN, BETWEEN, prefixes, AND, OR and NOT on one
/// column comes down to one such set, which is then tested in one pass and held against statistics.
class ValueSet {
 public:
  /// The empty set.
  ValueSet() = default;

  /// The keys x for which `x comparison position` holds.
  ValueSet(Comparison comparison, const KeyPosition& position);

  /// The strings that start with `prefix`.
  static ValueSet starting_with(std::string_view prefix);

  /// Every key that a value of the type can have.
  static ValueSet all_of(const Type& type);

  static ValueSet union_of(std::vector<ValueSet> sets) { return in_at_least(1, std::move(sets)); }
  static ValueSet intersection_of(std::vector<ValueSet> sets);
  ValueSet complement() const;

  bool empty() const { return edges_.empty(); }
  bool contains(const Scalar& key) const { return edges_up_to(key) % 2 == 1; }

  /// Whether it has a key from `min` to `max`, either of which may be unknown.
  bool overlaps(const Scalar& min, const Scalar& max) const;

  /// Whether it has every key from `min` to `max`. False if either is unknown.
  bool covers(const Scalar& min, const Scalar& max) const;

  /// In strictly ascending order: the first key inside, the first after that which is outside, and so on.
  /// A first edge that is unknown lies below every key.
  const std::vector<Scalar>& edges() const { return edges_; }

 private:
  static ValueSet in_at_least(size_t count, std::vector<ValueSet> sets);
  size_t edges_up_to(const Scalar& key) const;

  /// Makes the keys from `edge` on `inside` or not. It is not below any earlier edge.
  void set_from(Scalar edge, bool inside);

  std::vector<Scalar> edges_;
};

}  // namespace tailrace
