#include "compress/token_census.h"

#include <algorithm>
#include <iterator>

#include "compress/token_trie.h"

namespace tailrace {
namespace {

/// Groups the codes by the one before them in their row, which counts pairs without a hash table.
void add_pairs(std::span<const Token> tokens, const CodedStrings<uint16_t>& coded, unsigned max_length,
               std::vector<TokenCandidate>& candidates) {
  Vector<uint32_t> group_ends(tokens.size());
  uint32_t total = 0;
  for (size_t code = 0; code < tokens.size(); ++code) {
    group_ends[code] = total;
    total += candidates[code].count;
  }

  Vector<uint8_t> follows(coded.codes.size() + 1, 1);
  for (const uint32_t row_start : coded.code_offsets) follows[row_start] = 0;
  Vector<uint16_t> followers(total);
  for (size_t i = 1; i < coded.codes.size(); ++i) {
    uint32_t& end = group_ends[coded.codes[i - 1]];
    followers[end] = coded.codes[i];
    end += follows[i];
  }

  Vector<uint32_t> counts(tokens.size(), 0);
  uint32_t begin = 0;
  for (size_t code = 0; code < tokens.size(); ++code) {
    const std::span<const uint16_t> group(followers.data() + begin, group_ends[code] - begin);
    begin += candidates[code].count;
    if (group.size() < 2 || tokens[code].length() >= max_length) continue;
    for (const uint16_t follower : group) ++counts[follower];
    for (const uint16_t follower : group) {
      const uint32_t count = std::exchange(counts[follower], 0);
      if (count > 1 && tokens[code].length() + tokens[follower].length() <= max_length) {
        candidates.push_back({Token(tokens[code], tokens[follower]), true, count});
      }
    }
  }
}

}  // namespace

std::vector<Token> with_single_bytes(std::span<const Token> tokens) {
  std::vector<Token> table;
  table.reserve(256 + tokens.size());
  for (unsigned byte = 0; byte < 256; ++byte) table.emplace_back(static_cast<uint8_t>(byte));
  std::ranges::copy_if(tokens, std::back_inserter(table), [](const Token& token) { return token.length() > 1; });
  std::sort(table.begin() + 256, table.end());
  std::inplace_merge(table.begin(), table.begin() + 256, table.end());
  return table;
}

Census take_census(std::span<const Token> table, const Column& sample, unsigned max_pair_length) {
  const CodedStrings<uint16_t> coded = parse_greedily<uint16_t>(sample, TokenTrie(table));
  Census census{.code_count = coded.codes.size()};
  census.candidates.reserve(2 * table.size());
  for (const Token& token : table) census.candidates.push_back({token, false, 0});
  for (const uint16_t code : coded.codes) ++census.candidates[code].count;
  // No pair repeats a token or another pair: the greedy parse would have cut both alike.
  if (max_pair_length > 1) add_pairs(table, coded, max_pair_length, census.candidates);
  return census;
}

void sort_by_worth(std::span<RankedCandidate> ranking) {
  std::ranges::stable_sort(ranking, std::greater(), &RankedCandidate::worth);
}

}  // namespace tailrace
