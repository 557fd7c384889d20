#pragma once

#include <span>
#include <string_view>

#include "base/buffer.h"

namespace tailrace {

/// Finds where a run of bytes may lie in text that is held as codes for tokens, without expanding them.
///
/// However a writer cut the text, an occurrence either lies within one token, or is cut between two neighbours, of
/// which the first ends with the bytes before the cut and the second starts with those after it. So each token gets two
/// masks of the cuts that it suits, and two neighbours whose masks have nothing in common are ruled out.
///
///   run "special requests"    "the spec" ends at cut 4    "ial " starts at cut 4    "the spec|ial " is a suspect
class TokenSearch {
 public:
  /// The tokens are as kernels::expand_tokens() takes them. `run` is not empty.
  TokenSearch(const std::byte* padded, std::span<const uint8_t> lengths, std::string_view run);

  /// Takes the next codes, each of which is a token's and the first of which is at `position`. Appends the position of
  /// at least one code of every occurrence, and few others.
  void find(std::span<const uint16_t> codes, uint64_t position, Vector<uint64_t>& suspects);

 private:
  /// Bit j is for the cut before byte j of the run. Bit 0 is set in all `ends_`, and in the `starts_` of a token that
  /// holds the whole run.
  Vector<uint16_t> ends_;
  Vector<uint16_t> starts_;
  uint16_t last_ends_ = 1;
};

}  // namespace tailrace
