#include "parquet/bounds.h"

#include <cmath>
#include <tuple>

#include "base/ascii.h"
#include "base/bytes.h"
#include "kernels/integers.h"
#include "kernels/survey.h"

namespace tailrace::parquet {
namespace {

constexpr uint32_t kLastCodePoint = 0x10FFFF;
constexpr uint32_t kFirstSurrogate = 0xD800;
constexpr uint32_t kAfterSurrogates = 0xE000;

template <class T>
std::string_view plain(const T& value, size_t width = sizeof(T)) {
  return {reinterpret_cast<const char*>(&value), width};
}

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

/// The first eight bytes as a number that orders as they do.
uint64_t head_of(std::string_view value) {
  uint64_t head = 0;
  if (value.size() >= 8) [[likely]] {
    head = load<uint64_t>(value.data());
  } else {
    copy_bytes(&head, value.data(), value.size());
  }
  return __builtin_bswap64(head);
}

/// Where the character that holds `text[position]` starts.
size_t character_start(std::string_view text, size_t position) {
  while (position > 0 && ascii::is_continuation(text[position])) --position;
  return position;
}

uint32_t code_point_of(std::string_view character) {
  if (character.size() == 1) return static_cast<uint8_t>(character[0]);
  uint32_t code_point = character[0] & (0x7F >> character.size());
  for (const char byte : character.substr(1)) code_point = code_point << 6 | (byte & 0x3F);
  return code_point;
}

std::string character_of(uint32_t code_point) {
  if (code_point < 0x80) return {static_cast<char>(code_point)};
  std::string character(code_point < 0x800 ? 2 : code_point < 0x10000 ? 3 : 4, 0);
  for (size_t i = character.size() - 1; i > 0; --i, code_point >>= 6) {
    character[i] = static_cast<char>(0x80 | (code_point & 0x3F));
  }
  character[0] = static_cast<char>(0xF00 >> character.size() | code_point);
  return character;
}

/// Makes `text` greater than all text that starts with it. Returns false if there is none.
bool raise_text(std::string& text) {
  while (!text.empty()) {
    const size_t last = character_start(text, text.size() - 1);
    const uint32_t next = code_point_of(std::string_view(text).substr(last)) + 1;
    text.resize(last);
    if (next > kLastCodePoint) continue;
    text += character_of(next == kFirstSurrogate ? kAfterSurrogates : next);
    return true;
  }
  return false;
}

bool raise_bytes(std::string& bytes) {
  bytes.erase(bytes.find_last_not_of('\xFF') + 1);
  if (bytes.empty()) return false;
  bytes.back() = static_cast<char>(static_cast<uint8_t>(bytes.back()) + 1);
  return true;
}

/// Returns whether the bound was short enough as it was.
bool cut(Order order, std::string& bound) {
  if (bound.size() <= kBoundBytes) return true;
  bound.resize(order == Order::kText ? character_start(bound, kBoundBytes) : kBoundBytes);
  return false;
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

void Bounds::add_numbers(const void* values, size_t count) {
  if (count == 0 || leaf_->order == Order::kNone) return;
  if (leaf_->order != Order::kFloat) {
    const auto [min, max] = kernels::find_extremes(values, count, leaf_->width, leaf_->order == Order::kSigned);
    const size_t width = leaf_->physical == Physical::kBoolean ? 1 : leaf_->width;
    return offer(plain(min, width), plain(max, width));
  }
  const auto [min, max, nan_count] = kernels::find_float_extremes(values, count, leaf_->width);
  nan_count_ += nan_count;
  offer(plain(min, leaf_->width), plain(max, leaf_->width));
}

void Bounds::add_strings(std::span<const std::string_view> values) {
  const Order order = leaf_->order;
  if (values.empty() || order == Order::kNone) return;
  if (order == Order::kBytes || order == Order::kText) return add_bytes(values);
  if (order == Order::kBigEndianSigned && leaf_->width <= sizeof(Int128)) return add_decimals(values);
  std::string_view min = values.front();
  std::string_view max = min;
  for (const std::string_view value : values) {
    nan_count_ += order == Order::kFloat && std::isnan(float_of(value));
    if (precedes(order, value, min)) min = value;
    if (precedes(order, max, value)) max = value;
  }
  offer(min, max);
}

/// Decimals of up to 38 digits are common, and as numbers they compare several times faster than as bytes.
void Bounds::add_decimals(std::span<const std::string_view> values) {
  // They have from 9 to 16 bytes, so their first and last words cover them. Where those overlap, they agree.
  const auto key_of = [](std::string_view value) {
    return static_cast<Int128>(Uint128{head_of(value)} << 64 | head_of(value.substr(value.size() - 8)));
  };
  std::string_view min = values.front();
  std::string_view max = min;
  Int128 min_key = key_of(min);
  Int128 max_key = min_key;
  for (const std::string_view value : values) {
    const Int128 key = key_of(value);
    if (key < min_key) std::tie(min, min_key) = std::pair(value, key);
    if (key > max_key) std::tie(max, max_key) = std::pair(value, key);
  }
  offer(min, max);
}

void Bounds::add_bytes(std::span<const std::string_view> values) {
  std::string_view min = values.front().substr(0, kBoundBytes + 1);
  std::string_view max = min;
  uint64_t min_head = head_of(min);
  uint64_t max_head = min_head;
  for (const std::string_view whole : values) {
    // The first eight bytes place most values between the bounds, without a call to compare the rest.
    const uint64_t head = head_of(whole);
    if (head > min_head && head < max_head) continue;
    const std::string_view value = whole.substr(0, kBoundBytes + 1);
    if (head >= max_head && value > max) {
      max = value;
      max_head = head;
    } else if (head <= min_head && value < min) {
      min = value;
      min_head = head;
    }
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
  const Order order = leaf_->order;
  StoredBounds bounds{min_, max_};
  if (order == Order::kFloat) {
    // Either zero may be present, so the bounds take in both. The sign is the top bit of the last byte.
    if (float_of(min_) == 0) bounds.min.back() = '\x80';
    if (float_of(max_) == 0) bounds.max.back() = 0;
  }
  bounds.is_min_exact = cut(order, bounds.min);
  bounds.is_max_exact = cut(order, bounds.max);
  if (bounds.is_max_exact || (order == Order::kText ? raise_text(bounds.max) : raise_bytes(bounds.max))) return bounds;
  return std::nullopt;
}

}  // namespace tailrace::parquet
