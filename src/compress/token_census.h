// One round of training, for FSST and OnPair alike: parse a sample with the tokens so far, and count.
#pragma once

#include <span>
#include <vector>

#include "array/column.h"
#include "compress/token.h"

namespace tailrace {

/// A token of the table, or two that followed each other and could become one.
struct TokenCandidate {
  Token token;
  bool is_new;
  uint32_t count;  ///< Of its uses in the sample.
};

struct Census {
  uint64_t code_count = 0;

  /// Distinct, and in no order but that the table's tokens come first, in theirs.
  std::vector<TokenCandidate> candidates;
};

/// A sorted table of every single byte, and of the longer ones among `tokens`.
std::vector<Token> with_single_bytes(std::span<const Token> tokens);

/// `table` is from with_single_bytes(). Pairs are listed if they repeat and have at most `max_pair_length` bytes.
Census take_census(std::span<const Token> table, const Column& sample, unsigned max_pair_length);

struct RankedCandidate {
  double worth;
  const TokenCandidate* candidate;
};

/// Puts the best first. Equals keep their order, so that every standard library gives the same table.
void sort_by_worth(std::span<RankedCandidate> ranking);

}  // namespace tailrace
