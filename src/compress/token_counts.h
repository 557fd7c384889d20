// One round of training, for FSST and OnPair alike: parse a sample with the tokens so far, and count.
#pragma once

#include <span>
#include <vector>

#include "array/column.h"
#include "compress/token.h"

namespace tailrace {

/// A token of the table, or one that could be made of a token and what followed it.
struct TokenCandidate {
  Token token;
  bool is_new;
  float count;  ///< Of the codes that it saves in the sample: about one for each use.
};

struct TokenCounts {
  uint64_t code_count = 0;

  /// Distinct, and in no order but that the table's tokens come first, in theirs.
  std::vector<TokenCandidate> candidates;
};

/// A sorted table of every single byte, and of the longer ones among `tokens`.
std::vector<Token> with_single_bytes(std::span<const Token> tokens);

/// Which new tokens count_tokens() proposes, if they would save at least two codes.
struct Growth {
  unsigned max_length = 0;  ///< 0 proposes none.

  /// Besides pairs of tokens, a token with just the next byte. That moves a boundary where no whole pair is common.
  bool by_one_byte = false;
};

/// `table` is from with_single_bytes().
TokenCounts count_tokens(std::span<const Token> table, const Column& sample, Growth growth);

struct RankedCandidate {
  double worth;
  const TokenCandidate* candidate;
};

/// Puts the best first. Worths are positive, and those that are nearly equal keep their order.
void sort_by_worth(std::span<RankedCandidate> ranking);

}  // namespace tailrace
