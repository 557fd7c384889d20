#include "array/distinct_values.h"

#include <xxhash.h>

#include <array>

namespace tailrace {

struct DistinctValues::StringKey {
  static constexpr uint32_t kLongestWhole = 15;
  static constexpr unsigned kLengthShift = 56;

  uint64_t low;
  uint64_t high;

  friend bool operator==(const StringKey&, const StringKey&) = default;
};

namespace {

constexpr uint32_t kEmpty = UINT32_MAX;
constexpr uint64_t kFirstSlots = 256;

/// A collision costs a mispredicted branch, so the table is kept sparse for as long as it fits the cache.
constexpr uint64_t slots_per_entry(uint64_t entries) { return entries <= 8'192 ? 8 : entries <= 131'072 ? 4 : 2; }

/// A value wider than a machine word.
template <size_t kWords>
struct Wide {
  uint64_t words[kWords];

  friend bool operator==(const Wide& a, const Wide& b) {
    uint64_t difference = 0;
    for (size_t i = 0; i < kWords; ++i) difference |= a.words[i] ^ b.words[i];
    return difference == 0;
  }
};

uint64_t mix(uint64_t word) {
  const Uint128 product = Uint128{word} * 0x9E3779B97F4A7C15;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

template <class Key>
uint64_t hash_of(const Key& key) {
  if constexpr (sizeof(Key) <= 8) {
    return mix(key);
  } else {
    uint64_t hash = 0;
    for (const uint64_t word : std::bit_cast<std::array<uint64_t, sizeof(Key) / 8>>(key)) hash = mix(hash ^ word);
    return hash;
  }
}

/// Sixteen bytes from `16 - length` on are a mask for the first `length`.
constexpr std::array<uint8_t, 32> kMaskRamp = [] {
  std::array<uint8_t, 32> ramp{};
  std::fill_n(ramp.begin(), 16, 0xFF);
  return ramp;
}();

/// A string of under 16 bytes, padded with zeros. Where 16 bytes can be read, no branch depends on its length.
[[gnu::always_inline]] inline Wide<2> padded(std::string_view value, bool can_overread) {
  Wide<2> result{};
  if (!can_overread) [[unlikely]] {
    copy_bytes(result.words, value.data(), value.size());
    return result;
  }
  const uint8_t* mask = kMaskRamp.data() + 16 - value.size();
  return {{load<uint64_t>(value.data()) & load<uint64_t>(mask),
           load<uint64_t>(value.data() + 8) & load<uint64_t>(mask + 8)}};
}

/// Whether 16 bytes can be read at the string in `row`, given that the rows up to `end` exist.
template <class Offset>
bool can_overread(const OffsetStrings<Offset>& strings, uint64_t row, uint64_t end) {
  return strings.offsets[end] - strings.offsets[row] >= 16;
}

bool can_overread(const ViewStrings& strings, uint64_t row, uint64_t end) {
  return strings.length(row) <= StringView::kInlineBytes && row + 1 < end;
}

}  // namespace

DistinctValues::DistinctValues(unsigned width, Limits limits)
    : width_(width), limits_(limits), slots_(kFirstSlots, kEmpty) {
  limits_.entries = std::min<uint64_t>(limits_.entries, kEmpty);
  if (width_ == kStrings) offsets_.push_back(0);
}

template <class Key>
const Key* DistinctValues::keys() const {
  return reinterpret_cast<const Key*>(std::is_same_v<Key, StringKey> ? string_keys_.data() : bytes_.data());
}

/// Puts a new entry in an empty slot, unless it would break the limits.
template <class Key>
[[gnu::noinline]] bool DistinctValues::add(const Key& key, std::string_view value, uint64_t slot) {
  if (size_ == limits_.entries || value.size() > limits_.bytes - bytes_.size()) return false;
  if constexpr (std::is_same_v<Key, StringKey>) {
    bytes_.append(bytes_of(value));
    offsets_.push_back(bytes_.size());
    store(string_keys_.extend(sizeof(Key)), key);
  } else {
    store(bytes_.extend(sizeof(Key)), key);
  }
  slots_[slot] = size_++;
  if (size_ * slots_per_entry(size_) <= slots_.size()) return true;

  slots_ = Vector<uint32_t>(slots_.size() * (slots_per_entry(size_) > 2 ? 4 : 2), kEmpty);
  const uint64_t mask = slots_.size() - 1;
  for (uint32_t code = 0; code < size_; ++code) {
    slot = hash_of(keys<Key>()[code]) & mask;
    while (slots_[slot] != kEmpty) slot = (slot + 1) & mask;
    slots_[slot] = code;
  }
  return true;
}

/// `matches(i, code)` settles whether row i is that entry, once their keys are equal.
template <class Key, class KeyAt, class Matches, class ValueAt>
uint64_t DistinctValues::encode_keys(uint64_t count, BitView valid, uint32_t* codes, KeyAt key_at, Matches matches,
                                     ValueAt value_at) {
  const uint32_t* slots = slots_.data();
  const Key* known = keys<Key>();
  uint64_t mask = slots_.size() - 1;
  const auto encode_row = [&](uint64_t i) __attribute__((always_inline)) {
    const Key key = key_at(i);
    uint64_t slot = hash_of(key) & mask;
    for (uint32_t code = slots[slot]; code != kEmpty; code = slots[slot]) {
      if (known[code] == key && matches(i, code)) [[likely]] {
        codes[i] = code;
        return true;
      }
      slot = (slot + 1) & mask;
    }
    if (!add(Key(key), value_at(i), slot)) return false;
    codes[i] = size_ - 1;
    slots = slots_.data();
    known = keys<Key>();
    mask = slots_.size() - 1;
    return true;
  };

  if (!valid) {
    for (uint64_t i = 0; i < count; ++i) {
      if (!encode_row(i)) return i;
    }
    return count;
  }
  for (uint64_t begin = 0; begin < count; begin += 64) {
    std::fill_n(codes + begin, std::min<uint64_t>(64, count - begin), 0);
    for (uint64_t word = valid.word_at(begin); word != 0; word &= word - 1) {
      const uint64_t i = begin + std::countr_zero(word);
      if (!encode_row(i)) return i;
    }
  }
  return count;
}

template <class Value>
uint64_t DistinctValues::encode_fixed(const Value* values, uint64_t count, BitView valid, uint32_t* codes) {
  const auto key_at = [values](uint64_t i) { return load<Value>(values + i); };
  const auto value_at = [values](uint64_t i) { return text_of(std::as_bytes(std::span(values + i, 1))); };
  return encode_keys<Value>(count, valid, codes, key_at, [](uint64_t, uint32_t) { return true; }, value_at);
}

template <class Strings>
uint64_t DistinctValues::encode_strings(const Strings& strings, uint64_t first, uint64_t count, BitView valid,
                                        uint32_t* codes) {
  const auto value_at = [strings, first](uint64_t i) { return strings[first + i]; };
  const auto key_at = [strings, first, count](uint64_t i) __attribute__((always_inline)) {
    const std::string_view value = strings[first + i];
    if (value.size() > StringKey::kLongestWhole) {
      return StringKey{XXH3_64bits(value.data(), value.size()), ~uint64_t{value.size()}};
    }
    const Wide<2> text = padded(value, can_overread(strings, first + i, first + count));
    return StringKey{text.words[0], text.words[1] | uint64_t{value.size()} << StringKey::kLengthShift};
  };
  const auto matches = [this, strings, first](uint64_t i, uint32_t code) {
    if (strings.length(first + i) <= StringKey::kLongestWhole) return true;
    const std::string_view value = strings[first + i];
    return std::memcmp(value.data(), bytes_.data() + offsets_[code], value.size()) == 0;
  };
  return encode_keys<StringKey>(count, valid, codes, key_at, matches, value_at);
}

uint64_t DistinctValues::encode(const void* values, uint64_t count, BitView valid, uint32_t* codes) {
  if (width_ == 16) return encode_fixed(static_cast<const Wide<2>*>(values), count, valid, codes);
  if (width_ == 32) return encode_fixed(static_cast<const Wide<4>*>(values), count, valid, codes);
  return visit_unsigned(width_,
                        [&]<class U>() { return encode_fixed(static_cast<const U*>(values), count, valid, codes); });
}

uint64_t DistinctValues::encode(const Column& column, RowRange rows, uint32_t* codes) {
  if (rows.empty()) return 0;
  const BitView valid = column.validity.empty() ? BitView() : column.valid_bits().slice(rows.begin, rows.size());
  if (width_ != kStrings) return encode(column.values.data() + rows.begin * width_, rows.size(), valid, codes);
  return visit_strings(
      column, [&](const auto& strings) { return encode_strings(strings, rows.begin, rows.size(), valid, codes); });
}

Column DistinctValues::entries() const {
  Column column{.size = size_};
  if (width_ == kStrings) {
    column.layout = BytesLayout::kOffsets64;
    column.offsets = Buffer::copy_of(offsets_.bytes());
    column.data.push_back(Buffer::copy_of(bytes()));
  } else {
    column.values = Buffer::copy_of(bytes());
  }
  return column;
}

void DistinctValues::clear() {
  size_ = 0;
  std::ranges::fill(slots_, kEmpty);
  bytes_.clear();
  string_keys_.clear();
  if (width_ == kStrings) offsets_.resize(1);
}

}  // namespace tailrace
