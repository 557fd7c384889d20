#pragma once

#include <bit>
#include <cstdint>

#include "base/buffer.h"

namespace tailrace {

/// Borrowed bits, lowest first, that start at any bit of any byte. Reads stay within the bytes that hold them.
/// As a validity, one without bytes (`!view`) stands for "every row is valid".
class BitView {
 public:
  BitView() = default;
  BitView(const void* bytes, uint64_t offset, uint64_t size)
      : bytes_(static_cast<const uint8_t*>(bytes)), offset_(offset), size_(size) {}

  explicit operator bool() const { return bytes_ != nullptr; }
  uint64_t size() const { return size_; }
  bool operator[](uint64_t index) const { return (bytes_[(offset_ + index) / 8] >> ((offset_ + index) % 8)) & 1; }
  BitView slice(uint64_t begin, uint64_t count) const { return {bytes_, offset_ + begin, count}; }

  /// The 64 bits from `index` on. Those past the end are zero.
  uint64_t word_at(uint64_t index) const {
    if (size_ - index < 72) return word_near_end(index);
    const uint8_t* first = bytes_ + (offset_ + index) / 8;
    const Uint128 bits = Uint128{first[8]} << 64 | load<uint64_t>(first);
    return static_cast<uint64_t>(bits >> ((offset_ + index) % 8));
  }

  /// The bytes from the first bit on, or null if that bit starts no byte. Loops over those need no shifts, and so are
  /// vectorised.
  const uint8_t* aligned_bytes() const { return offset_ % 8 == 0 ? bytes_ + offset_ / 8 : nullptr; }

  uint64_t count_set() const;

  /// Calls `visit(index)` for each bit that equals `value`, in order.
  template <class Visit>
  void for_each(bool value, Visit&& visit) const {
    for (uint64_t begin = 0; begin < size_; begin += 64) {
      uint64_t word = value ? word_at(begin) : ~word_at(begin) & low_bits(std::min<uint64_t>(64, size_ - begin));
      for (; word != 0; word &= word - 1) visit(begin + std::countr_zero(word));
    }
  }

 private:
  uint64_t word_near_end(uint64_t index) const;

  const uint8_t* bytes_ = nullptr;
  uint64_t offset_ = 0;
  uint64_t size_ = 0;
};

/// Owned bits in whole words. The bits of the last word that lie past size() are arbitrary.
/// As a validity, an empty one stands for "every row is valid".
class Bitmap {
 public:
  Bitmap() = default;
  Bitmap(uint64_t size, bool value) { resize(size, value); }
  explicit Bitmap(BitView bits) { append(bits); }
  Bitmap(Bitmap&& other) noexcept : words_(std::move(other.words_)), size_(std::exchange(other.size_, 0)) {}
  Bitmap& operator=(Bitmap&& other) noexcept {
    words_ = std::move(other.words_);
    size_ = std::exchange(other.size_, 0);
    return *this;
  }

  /// For a caller that writes every word.
  static Bitmap uninitialized(uint64_t size);

  uint64_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  uint64_t* words() { return words_.data(); }
  const uint64_t* words() const { return words_.data(); }
  size_t word_count() const { return words_.size(); }
  BitView view() const { return empty() ? BitView() : BitView(words_.data(), 0, size_); }

  bool operator[](uint64_t index) const { return (words_[index / 64] >> (index % 64)) & 1; }
  void set(uint64_t index, bool value) {
    uint64_t& word = words_[index / 64];
    word = (word & ~(uint64_t{1} << (index % 64))) | uint64_t{value} << (index % 64);
  }

  /// Bits that are added get `value`.
  void resize(uint64_t size, bool value);
  void append(BitView bits);
  void fill(uint64_t begin, uint64_t end, bool value);
  void invert();

  /// Combine `bits` with as many of these, from `at` on.
  void and_with(BitView bits, uint64_t at = 0);
  void or_with(BitView bits, uint64_t at = 0);

  /// Hands the words over, with the bits past the end cleared, and leaves this empty.
  Buffer finish();

 private:
  Vector<uint64_t> words_;
  uint64_t size_ = 0;
};

/// The rows that are valid in both validities, either of which may be empty.
Bitmap both_valid(Bitmap first, BitView second);

}  // namespace tailrace
