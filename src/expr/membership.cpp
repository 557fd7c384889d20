#include "expr/membership.h"

#include <unordered_set>

#include "array/array.h"
#include "expr/tested_form.h"
#include "kernels/integers.h"

namespace tailrace {
namespace {

template <class Key>
std::vector<Key> edges_as(const ValueSet& set) {
  std::vector<Key> edges;
  edges.reserve(set.edges().size());
  for (const Scalar& edge : set.edges()) edges.push_back(std::get<Key>(edge));
  return edges;
}

/// ValueSet::contains() for edges of one type.
template <class Edge, class Key>
bool lies_within(const std::vector<Edge>& edges, const Key& key) {
  // Halving without a branch: which way it goes cannot be predicted.
  size_t first = 0;
  for (size_t count = edges.size(); count > 1; count -= count / 2) {
    first += edges[first + count / 2 - 1] <= key ? count / 2 : 0;
  }
  return (first + (edges[first] <= key ? 1 : 0)) % 2 == 1;
}

/// A set of keys of at most 64 bits, held as their distances from the least, which are unsigned whatever the type.
class NarrowSet {
 public:
  explicit NarrowSet(const ValueSet& set) {
    const std::vector<Int256> edges = edges_as<Int256>(set);
    least_ = edges.front().words[0];
    span_ = edges.back().words[0] - 1 - least_;
    for (size_t i = 0; i + 1 < edges.size(); ++i) edges_.push_back(edges[i].words[0] - least_);
    if (edges_.size() == 1 || span_ >= kMaxTableBits) return;
    table_.resize(span_ + 2);  // Its last bit stands for every key outside the span.
    for (size_t i = 0; i < edges_.size(); i += 2) {
      const uint64_t end = i + 1 < edges_.size() ? edges_[i + 1] : span_ + 1;
      std::fill(table_.begin() + edges_[i], table_.begin() + end, true);
    }
  }

  template <class U>
  void mark(const U* keys, uint64_t count, uint64_t* words) const {
    const auto distance = [&](uint64_t row) -> uint64_t { return static_cast<U>(keys[row] - least_); };
    if (edges_.size() == 1) {
      kernels::mark_in_range(keys, count, sizeof(U), least_, span_, words);
    } else if (!table_.empty()) {
      mark_rows(count, words, [&](uint64_t row) { return table_[std::min(distance(row), span_ + 1)]; });
    } else {
      mark_rows(count, words,
                [&](uint64_t row) { return distance(row) <= span_ && lies_within(edges_, distance(row)); });
    }
  }

 private:
  static constexpr uint64_t kMaxTableBits = 8'388'608;

  uint64_t least_;
  uint64_t span_;                // The distance of the greatest key.
  std::vector<uint64_t> edges_;  // All but the last, which may not fit.
  std::vector<bool> table_;
};

class IsTrueTest final : public ValueTest {
 public:
  using ValueTest::ValueTest;
  Bitmap matches(const Column& values) const override { return Bitmap(values.bits()); }
};

class NarrowSetTest final : public ValueTest {
 public:
  NarrowSetTest(Field field, const ValueSet& set) : ValueTest(std::move(field)), set_(set) {}

  Bitmap matches(const Column& values) const override {
    Bitmap marks = Bitmap::uninitialized(values.size);
    visit_unsigned(field().width(),
                   [&]<class U>() { set_.mark(values.values.as<U>().data(), values.size, marks.words()); });
    return marks;
  }

 private:
  NarrowSet set_;
};

class WideSetTest final : public ValueTest {
 public:
  WideSetTest(Field field, const ValueSet& set) : ValueTest(std::move(field)), edges_(edges_as<Int256>(set)) {}

  Bitmap matches(const Column& values) const override {
    const unsigned width = field().width();
    return mark_rows(values.size, [&](uint64_t row) {
      return lies_within(edges_, Int256::from_bytes(values.values.data() + row * width, width));
    });
  }

 private:
  std::vector<Int256> edges_;
};

class FloatSetTest final : public ValueTest {
 public:
  FloatSetTest(Field field, const ValueSet& set) : ValueTest(std::move(field)), set_(set) {}

  Bitmap matches(const Column& values) const override {
    Bitmap marks = Bitmap::uninitialized(values.size);
    int64_t keys[kBlockRows];
    for (uint64_t first = 0; first < values.size; first += kBlockRows) {
      const uint64_t count = std::min(kBlockRows, values.size - first);
      read_float_keys(values.values.data() + first * field().width(), field().type->number, count, keys);
      set_.mark(reinterpret_cast<const uint64_t*>(keys), count, marks.words() + first / 64);
    }
    return marks;
  }

 private:
  NarrowSet set_;
};

template <class Passes>
Bitmap mark_strings(const Column& values, const Field& field, const Passes& passes) {
  return visit_string_keys(values, *field.type, [&](const auto& strings) {
    return mark_rows(values.size, [&](uint64_t row) { return passes(strings[row]); });
  });
}

class EqualStringTest final : public ValueTest {
 public:
  EqualStringTest(Field field, std::string wanted) : ValueTest(std::move(field)), wanted_(std::move(wanted)) {}

  Bitmap matches(const Column& values) const override {
    const std::string_view wanted = wanted_;
    return mark_strings(values, field(), [&](std::string_view value) {
      // Strings of one length, such as identifiers, tend to differ at their ends, which saves a call to compare them.
      return value.size() == wanted.size() && (wanted.empty() || value.back() == wanted.back()) && value == wanted;
    });
  }

  std::optional<std::string_view> as_equality() const override { return wanted_; }

 private:
  std::string wanted_;
};

class ListedStringTest final : public ValueTest {
 public:
  ListedStringTest(Field field, std::vector<std::string> wanted)
      : ValueTest(std::move(field)), wanted_(std::move(wanted)), index_(wanted_.begin(), wanted_.end()) {}

  Bitmap matches(const Column& values) const override {
    return mark_strings(values, field(), [&](std::string_view value) { return index_.contains(value); });
  }

 private:
  std::vector<std::string> wanted_;
  std::unordered_set<std::string_view> index_;
};

class StringSetTest final : public ValueTest {
 public:
  StringSetTest(Field field, const ValueSet& set) : ValueTest(std::move(field)), edges_(edges_as<std::string>(set)) {}

  Bitmap matches(const Column& values) const override {
    return mark_strings(values, field(), [&](std::string_view value) { return lies_within(edges_, value); });
  }

 private:
  std::vector<std::string> edges_;
};

/// A test for a set that is a list of single strings; null for any other.
std::shared_ptr<const ValueTest> make_list_test(const Field& field, const ValueSet& set) {
  const std::vector<Scalar>& edges = set.edges();
  std::vector<std::string> listed;
  for (size_t i = 0; i < edges.size(); i += 2) {
    if (i + 1 == edges.size() || edges[i + 1] != next_key(edges[i])) return nullptr;
    listed.push_back(std::get<std::string>(edges[i]));
  }
  if (listed.size() == 1) return std::make_shared<EqualStringTest>(field, std::move(listed.front()));
  return std::make_shared<ListedStringTest>(field, std::move(listed));
}

std::shared_ptr<const ValueTest> make_number_test(const Field& field, const ValueSet& set) {
  if (field.type->has_float()) return std::make_shared<FloatSetTest>(field, set);
  if (set.edges().size() == 2) {
    const std::vector<Int256> edges = edges_as<Int256>(set);
    return std::make_shared<RangeTest>(field.type, IntegerRange{edges[0], edges[1] - 1});
  }
  if (field.width() <= sizeof(uint64_t)) return std::make_shared<NarrowSetTest>(field, set);
  return std::make_shared<WideSetTest>(field, set);
}

}  // namespace

SignedTest make_set_test(const TypePtr& type, const ValueSet& inside, const ValueSet& outside) {
  const Field field = tested_form(type);
  if (type->kind == Kind::kBool) return {std::make_shared<IsTrueTest>(field), outside.contains(Int256(1))};
  if (has_string_keys(*type)) {
    if (auto test = make_list_test(field, inside)) return {std::move(test), false};
    if (auto test = make_list_test(field, outside)) return {std::move(test), true};
    return {std::make_shared<StringSetTest>(field, inside), false};
  }
  // With fewer intervals, `x <> 7` is one range, and NOT IN has the small table of its list.
  const bool negated = outside.edges().size() < inside.edges().size();
  return {make_number_test(field, negated ? outside : inside), negated};
}

}  // namespace tailrace
