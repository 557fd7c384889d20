// Tests of single values, which filters are made of and which encodings can apply to their compressed form.
#pragma once

#include <optional>
#include <string_view>

#include "array/column.h"
#include "base/int256.h"

namespace tailrace {

/// Integers from `low` to `high`, both included. Empty if `low` is above `high`.
struct IntegerRange {
  Int256 low;
  Int256 high;
};

/// A question about a value that is not null. Immutable and thread-safe.
class ValueTest {
 public:
  /// Values are decoded to the form of `field` before matches() sees them.
  explicit ValueTest(Field field) : field_(std::move(field)), id_(next_unique_id()) {}
  virtual ~ValueTest() = default;

  const Field& field() const { return field_; }

  /// Never used again in this process, so that a dictionary can keep the answers for its entries.
  uint64_t id() const { return id_; }

  /// A bit for each row, set if its value passes. Those of null rows are arbitrary.
  virtual Bitmap matches(const Column& values) const = 0;

  /// Present if the test is exactly "the stored integer lies in this range".
  virtual std::optional<IntegerRange> as_range() const { return std::nullopt; }

  /// Present if the test is exactly "the bytes equal these".
  virtual std::optional<std::string_view> as_equality() const { return std::nullopt; }

  /// Bytes that every string which passes contains; empty if there are none.
  virtual std::string_view required_substring() const { return {}; }

 private:
  Field field_;
  uint64_t id_;
};

/// For integers, dates, times and decimals, all compared as stored. The range may reach beyond the type's.
class RangeTest final : public ValueTest {
 public:
  RangeTest(TypePtr type, const IntegerRange& range) : ValueTest({.type = std::move(type)}), range_(range) {}

  Bitmap matches(const Column& values) const override;
  std::optional<IntegerRange> as_range() const override { return range_; }

 private:
  IntegerRange range_;
};

/// Sets bit i of `words` to `passes(i)`, for `count` rows. Writes whole words.
template <class Passes>
void mark_rows(uint64_t count, uint64_t* words, const Passes& passes) {
  for (uint64_t first = 0; first < count; first += 64) {
    const uint64_t bits = std::min<uint64_t>(64, count - first);
    uint64_t word = 0;
    for (uint64_t bit = 0; bit < bits; ++bit) word |= uint64_t{passes(first + bit)} << bit;
    *words++ = word;
  }
}

template <class Passes>
Bitmap mark_rows(uint64_t count, const Passes& passes) {
  Bitmap marks = Bitmap::uninitialized(count);
  mark_rows(count, marks.words(), passes);
  return marks;
}

/// A range fitted to the integers or decimals of one type, held at `width` bytes.
class RangeMatcher {
 public:
  RangeMatcher(const Type& type, unsigned width, const IntegerRange& range);

  /// Sets bit i of `words` if value i is in the range. Writes whole words.
  void mark(const void* values, size_t count, uint64_t* words) const;

 private:
  unsigned width_;
  IntegerRange range_;
};

}  // namespace tailrace
