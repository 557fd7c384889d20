#include "parquet/bounds.h"

#include <cmath>
#include <tuple>

#include "array/string_extremes.h"
#include "base/bytes.h"
#include "kernels/integers.h"
#include "kernels/value_statistics.h"

namespace tailrace::parquet {
namespace {

/// The low bytes of a word.
std::string_view plain(const uint64_t& value, size_t width) { return {reinterpret_cast<const char*>(&value), width}; }

double float_of(std::string_view value) {
  if (value.size() == 2) return half_to_float(load<uint16_t>(value.data()));
  return value.size() == 4 ? load<float>(value.data()) : load<double>(value.data());
}

/// An integer of 1, 4 or 8 bytes, moved to the top of a word, where its sign is in a known place.
uint64_t top_aligned(std::string_view value) {
  uint64_t word = 0;
  std::memcpy(&word, value.data(), value.size());
  return word << (64 - 8 * value.size());
}

}  // namespace

bool precedes(Order order, std::string_view a, std::string_view b) {
  switch (order) {
    case Order::kSigned: return static_cast<int64_t>(top_aligned(a)) < static_cast<int64_t>(top_aligned(b));
    case Order::kUnsigned: return top_aligned(a) < top_aligned(b);
    case Order::kFloat: return float_of(a) < float_of(b);
    case Order::kBigEndianSigned: return a[0] == b[0] ? a < b : static_cast<int8_t>(a[0]) < static_cast<int8_t>(b[0]);
    default: return a < b;
  }
}

void Bounds::add_fixed(const void* values, size_t count) {
  if (count == 0) return;
  const Order order = leaf_->order;
  const size_t width = leaf_->width;
  if (order == Order::kSigned || order == Order::kUnsigned) {
    const auto [min, max] = kernels::find_extremes(values, count, width, order == Order::kSigned);
    const size_t stored_width = leaf_->physical == Physical::kBoolean ? 1 : width;
    offer(plain(min, stored_width), plain(max, stored_width));
  } else if (order == Order::kFloat) {
    const auto [min, max, nan_count] = kernels::find_float_extremes(values, count, width);
    nan_count_ += nan_count;
    offer(plain(min, width), plain(max, width));
  } else {
    const auto* bytes = static_cast<const char*>(values);
    add_each(count, [bytes, width](size_t i) { return std::string_view(bytes + i * width, width); });
  }
}

void Bounds::add_strings(std::span<const std::string_view> values) {
  add_each(values.size(), [values](size_t i) { return values[i]; });
}

template <class ValueAt>
void Bounds::add_each(size_t count, ValueAt value_at) {
  const Order order = leaf_->order;
  if (count == 0 || order == Order::kNone) return;
  if (order == Order::kBytes || order == Order::kText) {
    const StringExtremes extremes = find_string_extremes(count, value_at);
    return offer(extremes.min, extremes.max);
  }
  if (order == Order::kBigEndianSigned && leaf_->width <= sizeof(Int128)) return add_decimals(count, value_at);
  std::string_view min = value_at(0);
  std::string_view max = min;
  for (size_t i = 0; i < count; ++i) {
    const std::string_view value = value_at(i);
    nan_count_ += order == Order::kFloat && std::isnan(float_of(value));
    if (precedes(order, value, min)) min = value;
    if (precedes(order, max, value)) max = value;
  }
  offer(min, max);
}

/// Decimals of up to 38 digits are common, and as numbers they compare several times faster than as bytes.
template <class ValueAt>
void Bounds::add_decimals(size_t count, ValueAt value_at) {
  // They have from 9 to 16 bytes, so their first and last words cover them. Where those overlap, they agree.
  const auto key_of = [](std::string_view value) {
    return static_cast<Int128>(Uint128{head_of(value)} << 64 | head_of(value.substr(value.size() - 8)));
  };
  std::string_view min = value_at(0);
  std::string_view max = min;
  Int128 min_key = key_of(min);
  Int128 max_key = min_key;
  for (size_t i = 0; i < count; ++i) {
    const std::string_view value = value_at(i);
    const Int128 key = key_of(value);
    if (key < min_key) std::tie(min, min_key) = std::pair(value, key);
    if (key > max_key) std::tie(max, max_key) = std::pair(value, key);
  }
  offer(min, max);
}

void Bounds::add(const Bounds& other) {
  nan_count_ += other.nan_count_;
  if (other.has_values_) offer(other.min_, other.max_);
}

void Bounds::offer(std::string_view min, std::string_view max) {
  if (!has_values_ || precedes(leaf_->order, min, min_)) {
    min_ = min;
    bytes_copied_ += min.size();
  }
  if (!has_values_ || precedes(leaf_->order, max_, max)) {
    max_ = max;
    bytes_copied_ += max.size();
  }
  has_values_ = true;
}

std::optional<StoredBounds> Bounds::stored() const {
  if (!has_values_ || nan_count_ != 0) return std::nullopt;
  const bool is_text = leaf_->order == Order::kText;
  std::optional<std::string> max = short_upper_bound(max_, is_text);
  if (!max) return std::nullopt;
  StoredBounds bounds{.min = short_lower_bound(min_, is_text),
                      .max = *std::move(max),
                      .is_min_exact = min_.size() <= kBoundBytes,
                      .is_max_exact = max_.size() <= kBoundBytes};
  if (leaf_->order == Order::kFloat) {
    // Either zero may be present, so the bounds take in both. The sign is the top bit of the last byte.
    if (float_of(min_) == 0) bounds.min.back() = '\x80';
    if (float_of(max_) == 0) bounds.max.back() = 0;
  }
  return bounds;
}

}  // namespace tailrace::parquet
