#include "expr/value_set.h"

#include <algorithm>

namespace tailrace {

ValueSet::ValueSet(Comparison comparison, const KeyPosition& position) {
  set_from({}, comparison.less);
  if (position.exact) set_from(position.floor, comparison.equal);
  set_from(next_key(position.floor), comparison.greater);
}

ValueSet ValueSet::starting_with(std::string_view prefix) {
  ValueSet set;
  set.set_from(std::string(prefix), true);
  std::string end(prefix.substr(0, prefix.find_last_not_of('\xFF') + 1));
  if (!end.empty()) {
    end.back() = static_cast<char>(static_cast<unsigned char>(end.back()) + 1);
    set.set_from(std::move(end), false);
  }
  return set;
}

ValueSet ValueSet::all_of(const Type& type) {
  if (has_string_keys(type)) return starting_with("");
  const KeyRange range = key_range(type);
  ValueSet set;
  set.edges_ = {range.min, range.max + 1};
  return set;
}

ValueSet ValueSet::intersection_of(std::vector<ValueSet> sets) {
  const size_t count = sets.size();
  return in_at_least(count, std::move(sets));
}

ValueSet ValueSet::complement() const {
  ValueSet rest;
  rest.set_from({}, true);
  for (size_t i = 0; i < edges_.size(); ++i) rest.set_from(edges_[i], i % 2 == 1);
  return rest;
}

bool ValueSet::overlaps(const Scalar& min, const Scalar& max) const {
  const size_t passed = edges_up_to(min);
  if (passed % 2 == 1) return true;
  return passed < edges_.size() && (!is_known(max) || edges_[passed] <= max);
}

bool ValueSet::covers(const Scalar& min, const Scalar& max) const {
  if (!is_known(min) || !is_known(max)) return false;
  const size_t passed = edges_up_to(min);
  return passed % 2 == 1 && passed == edges_up_to(max);
}

ValueSet ValueSet::in_at_least(size_t count, std::vector<ValueSet> sets) {
  struct Crossing {
    Scalar* edge;
    bool enters;
  };
  std::vector<Crossing> crossings;
  for (ValueSet& set : sets) {
    for (size_t i = 0; i < set.edges_.size(); ++i) crossings.push_back({&set.edges_[i], i % 2 == 0});
  }
  std::ranges::sort(crossings, [](const Crossing& a, const Crossing& b) { return *a.edge < *b.edge; });

  ValueSet result;
  size_t inside = 0;
  for (const Crossing& crossing : crossings) {
    inside = crossing.enters ? inside + 1 : inside - 1;
    result.set_from(std::move(*crossing.edge), inside >= count);
  }
  return result;
}

size_t ValueSet::edges_up_to(const Scalar& key) const {
  return std::upper_bound(edges_.begin(), edges_.end(), key) - edges_.begin();
}

void ValueSet::set_from(Scalar edge, bool inside) {
  if (inside == (edges_.size() % 2 == 1)) return;
  if (!edges_.empty() && edges_.back() == edge) {
    edges_.pop_back();
  } else {
    edges_.push_back(std::move(edge));
  }
}

}  // namespace tailrace
