#pragma once

#include <cstdint>
#include <string_view>

#include "array/column.h"
#include "base/row_range.h"

namespace tailrace {

/// A hash table that numbers fixed-width values or strings in the order of their first appearance.
///
/// It keeps copies of its entries. Values are equal if their bytes are, so 0.0 differs from -0.0 and a NaN equals
/// itself. Null rows add no entry.
class DistinctValues {
 public:
  /// For the constructor, in place of a width.
  static constexpr unsigned kStrings = 0;

  struct Limits {
    uint64_t entries = UINT32_MAX;
    uint64_t bytes = UINT64_MAX;  ///< Of the entries, as bytes() counts them.
  };

  /// For values of 1, 2, 4, 8, 16 or 32 bytes, or for kStrings.
  explicit DistinctValues(unsigned width) : DistinctValues(width, Limits()) {}
  DistinctValues(unsigned width, Limits limits);

  /// Writes a code for each of the rows, from `codes[0]` on, adding entries as it goes. A null row gets code 0.
  /// Returns how many rows it has coded: all, unless it stopped at one whose value would break the limits.
  /// The column has this table's width, or strings in any layout, and is no dictionary.
  uint64_t encode(const Column& column, RowRange rows, uint32_t* codes);

  /// The same for `count` fixed-width values. `valid` has a bit for each, or no bytes.
  uint64_t encode(const void* values, uint64_t count, BitView valid, uint32_t* codes);

  uint32_t size() const { return size_; }

  /// The entries end to end, in the order of their codes. Good until the next encode().
  ByteSpan bytes() const { return bytes_.bytes(); }

  /// The bytes of one entry, of either kind. Good until the next encode().
  std::string_view entry(uint32_t code) const {
    if (width_ != kStrings) return text_of(bytes().subspan(uint64_t{code} * width_, width_));
    return text_of(bytes().subspan(offsets_[code], offsets_[code + 1] - offsets_[code]));
  }

  /// A copy of the entries. Strings have 64-bit offsets.
  Column entries() const;

  /// Forgets the entries, and keeps the memory.
  void clear();

 private:
  /// A string of under 16 bytes and its length, or the hash and length of a longer one.
  struct StringKey;

  template <class Value>
  uint64_t encode_fixed(const Value* values, uint64_t count, BitView valid, uint32_t* codes);
  template <class Strings>
  uint64_t encode_strings(const Strings& strings, uint64_t first, uint64_t count, BitView valid, uint32_t* codes);
  template <class Key, class KeyAt, class Matches, class ValueAt>
  uint64_t encode_keys(uint64_t count, BitView valid, uint32_t* codes, KeyAt key_at, Matches matches, ValueAt value_at);
  template <class Key>
  bool add(const Key& key, std::string_view value, uint64_t slot);
  template <class Key>
  const Key* keys() const;

  unsigned width_;
  Limits limits_;
  uint32_t size_ = 0;
  Vector<uint32_t> slots_;  // Codes, by open addressing. Their count is a power of two.
  Vector<std::byte> bytes_;
  Vector<uint64_t> offsets_;       // Of strings: one more than there are entries.
  Vector<std::byte> string_keys_;  // A fixed-width value is its own key.
};

}  // namespace tailrace
