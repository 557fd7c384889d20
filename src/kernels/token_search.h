// Finding a substring, the needle, in text that is held as codes for tokens, without expanding them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace tailrace::kernels {

/// The shift-or search, with a step for each token in place of each byte. So it does not matter how a writer cut the
/// text.
///
/// The state has a bit for each place of the needle, clear if the text so far ends with the needle up to there. A token
/// moves all bits on by its length, and sets those that its bytes contradict. Places past the end of the needle suit
/// any byte, which keeps an occurrence that ends inside a token in sight until that token's end.
///
/// With the needle "bcd" and the tokens "ab" and "cde", the first five places are:
///
///     place             0 1 2 3 4
///     wants             b c d . .
///     at the start      1 1 1 1 1
///     step of "ab"      0 1 1 1 1   Place 4 is set because the needle would have ended before this token.
///     step of "cde"     1 1 1 0 1
///     after "ab"        0 1 1 1 1   state >> 2 | step
///     after "cde"       1 1 1 0 1   state >> 3 | step. Place 3 is clear: the needle ended one byte ago.
class TokenSearch {
 public:
  /// Of a longer needle, only this many of its last bytes are looked for.
  static constexpr size_t kLongestNeedle = 12;
  static constexpr size_t kMostCodes = 1024;

  /// The tokens are as expand_tokens() takes them, and 64 bytes can be read after the last.
  /// `needle` is not empty. `steps` is room for a number for each token, and must outlive the search.
  TokenSearch(const std::byte* padded, std::span<const uint8_t> lengths, std::string_view needle, uint32_t* steps);

  /// Takes the next codes, from 1 to kMostCodes, each of which is a token's. Sets bit i of `words` if an occurrence
  /// ends in code i. Writes whole words.
  void mark_ends(std::span<const uint16_t> codes, uint64_t* words);

 private:
  // Place 0 is the top bit. A step has the token's length in its low five bits, which no place reaches: so one number
  // is both the distance to shift by and the bits to set.
  const uint32_t* steps_;
  uint32_t ended_places_;  // The needle's last, and those past it.
  uint32_t state_ = UINT32_MAX;
};

}  // namespace tailrace::kernels
