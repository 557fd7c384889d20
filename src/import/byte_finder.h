#pragma once

#include <array>
#include <string_view>

#include "base/numbers.h"
#include "kernels/text_structure.h"

namespace tailrace {

/// Steps through the places of a few special bytes in a text. Vector code marks them a stretch at a time, so a parser
/// never looks at the bytes in between.
class ByteFinder {
 public:
  ByteFinder(std::string_view text, std::array<char, 5> wanted) : text_(text), wanted_(wanted) { seek(0); }

  /// The next place, or the size of the text if there is none.
  size_t next() {
    while (word_ == 0) {
      if (word_begin_ + 64 >= text_.size()) return text_.size();
      load_word(word_begin_ + 64);
    }
    const size_t place = word_begin_ + std::countr_zero(word_);
    word_ &= word_ - 1;
    return place;
  }

  /// Makes next() go on from `position`.
  void seek(size_t position) {
    load_word(position - position % 64);
    word_ = position < text_.size() ? word_ & ~low_bits(position % 64) : 0;
  }

 private:
  static constexpr size_t kStretchBytes = 4 * kKiB;

  void load_word(size_t begin) {
    if (begin / kStretchBytes != stretch_ && begin < text_.size()) {
      stretch_ = begin / kStretchBytes;
      kernels::mark_bytes(text_.substr(stretch_ * kStretchBytes, kStretchBytes), wanted_, words_.data());
    }
    word_begin_ = begin;
    word_ = words_[begin % kStretchBytes / 64];
  }

  std::string_view text_;
  std::array<char, 5> wanted_;
  size_t stretch_ = SIZE_MAX;
  std::array<uint64_t, kStretchBytes / 64> words_{};
  size_t word_begin_ = 0;
  uint64_t word_ = 0;  // The places in the 64 bytes from word_begin_ that are still to come.
};

}  // namespace tailrace
