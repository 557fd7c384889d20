// The least and the greatest value of a page or a chunk, found without copying the values.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "parquet/schema.h"
#include "values/short_bounds.h"

namespace tailrace::parquet {

/// In the plain encoding, without a length.
struct StoredBounds {
  std::string min;
  std::string max;
  bool is_min_exact = true;
  bool is_max_exact = true;
};

/// Compares two values of one leaf in the plain encoding. Neither is NaN.
bool precedes(Order order, std::string_view a, std::string_view b);

/// Running bounds. The extremes of each call are only borrowed, and are copied if they beat those so far. Cutting keeps
/// order, so even then the first kBoundBytes are enough, and one more to show that the value goes on.
class Bounds {
 public:
  explicit Bounds(const Leaf& leaf) : leaf_(&leaf) {}

  /// Takes values of the leaf's width, end to end.
  void add_fixed(const void* values, size_t count);
  void add_strings(std::span<const std::string_view> values);
  void add(const Bounds& other);

  /// Nothing if there was no value, or if no bounds would be safe for a reader to skip by: the type has no order, a
  /// value was NaN, or the greatest cannot be shortened.
  std::optional<StoredBounds> stored() const;

  uint64_t nan_count() const { return nan_count_; }

  /// The bytes of values that have been copied so far.
  uint64_t bytes_copied() const { return bytes_copied_; }

 private:
  template <class ValueAt>
  void add_each(size_t count, ValueAt value_at);
  template <class ValueAt>
  void add_decimals(size_t count, ValueAt value_at);

  void offer(std::string_view min, std::string_view max);

  const Leaf* leaf_;
  bool has_values_ = false;
  std::string min_;
  std::string max_;
  uint64_t nan_count_ = 0;
  uint64_t bytes_copied_ = 0;
};

}  // namespace tailrace::parquet
