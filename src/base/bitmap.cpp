#include "base/bitmap.h"

namespace tailrace {
namespace {

/// Calls `combine(word, bits, mask)` for each of the words that `bits` covers when placed at bit `at`.
/// `mask` marks the bits of that word which are covered, and `bits` is zero outside it.
template <class Combine>
void combine_words(uint64_t* words, uint64_t at, BitView bits, Combine combine) {
  if (bits.size() == 0) return;
  uint64_t* word = words + at / 64;
  const unsigned shift = at % 64;
  uint64_t done = std::min<uint64_t>(bits.size(), 64 - shift);
  combine(*word++, bits.word_at(0) << shift, low_bits(done) << shift);
  if (const uint8_t* bytes = bits.slice(done, bits.size() - done).aligned_bytes()) {
    const uint64_t count = (bits.size() - done) / 64;
    for (uint64_t i = 0; i < count; ++i) combine(word[i], load<uint64_t>(bytes + 8 * i), ~uint64_t{0});
    word += count;
    done += 64 * count;
  }
  for (; done + 64 <= bits.size(); done += 64) combine(*word++, bits.word_at(done), ~uint64_t{0});
  if (done < bits.size()) combine(*word, bits.word_at(done), low_bits(bits.size() - done));
}

/// Counts in parallel within the word, since the baseline CPU has no instruction for it. Neighbours are added, so
/// that 1 1 0 1 0 0 1 1 becomes the counts of pairs, 2 1 0 2, then of fours, 3 2, and then of the byte, 5.
uint64_t count_bits(uint64_t word) {
  word -= (word >> 1) & 0x5555555555555555;
  word = (word & 0x3333333333333333) + ((word >> 2) & 0x3333333333333333);
  word = (word + (word >> 4)) & 0x0F0F0F0F0F0F0F0F;
  word += word >> 8;  // Sums, unlike a product, have a vector form.
  word += word >> 16;
  return (word + (word >> 32)) & 0x7F;
}

}  // namespace

uint64_t BitView::word_near_end(uint64_t index) const {
  const uint64_t count = std::min<uint64_t>(64, size_ - index);
  const unsigned shift = (offset_ + index) % 8;
  Uint128 bits = 0;
  copy_bytes(&bits, bytes_ + (offset_ + index) / 8, count == 0 ? 0 : ceil_div(shift + count, 8));
  return static_cast<uint64_t>(bits >> shift) & low_bits(count);
}

uint64_t BitView::count_set() const {
  uint64_t count = 0;
  uint64_t begin = 0;
  if (const uint8_t* first = aligned_bytes()) {
    for (uint64_t word = 0; word < size_ / 64; ++word) count += count_bits(load<uint64_t>(first + 8 * word));
    begin = size_ - size_ % 64;
  }
  for (; begin < size_; begin += 64) count += count_bits(word_at(begin));
  return count;
}

Bitmap Bitmap::uninitialized(uint64_t size) {
  Bitmap bitmap;
  bitmap.words_.resize(ceil_div(size, 64));
  bitmap.size_ = size;
  return bitmap;
}

void Bitmap::resize(uint64_t size, bool value) {
  const uint64_t old_size = size_;
  const size_t old_words = words_.size();
  words_.resize(ceil_div(size, 64));
  size_ = size;
  if (size <= old_size) return;
  std::fill(words_.begin() + old_words, words_.end(), value ? ~uint64_t{0} : 0);
  fill(old_size, old_words * 64, value);
}

void Bitmap::append(BitView bits) {
  const uint64_t at = size_;
  resize(at + bits.size(), false);
  or_with(bits, at);
}

void Bitmap::fill(uint64_t begin, uint64_t end, bool value) {
  while (begin < end) {
    const uint64_t count = std::min(end - begin, 64 - begin % 64);
    const uint64_t mask = low_bits(count) << (begin % 64);
    uint64_t& word = words_[begin / 64];
    word = value ? word | mask : word & ~mask;
    begin += count;
  }
}

void Bitmap::invert() {
  for (uint64_t& word : words_) word = ~word;
}

void Bitmap::and_with(BitView bits, uint64_t at) {
  combine_words(words(), at, bits, [](uint64_t& word, uint64_t other, uint64_t mask) { word &= other | ~mask; });
}

void Bitmap::or_with(BitView bits, uint64_t at) {
  combine_words(words(), at, bits, [](uint64_t& word, uint64_t other, uint64_t) { word |= other; });
}

Buffer Bitmap::finish() {
  fill(size_, words_.size() * 64, false);
  size_ = 0;
  return words_.finish();
}

Bitmap both_valid(Bitmap first, BitView second) {
  if (!second) return first;
  if (first.empty()) return Bitmap(second);
  first.and_with(second);
  return first;
}

}  // namespace tailrace
