#include "compress/token_counts.h"

#include <algorithm>
#include <iterator>
#include <numeric>

#include "base/radix_sort.h"
#include "compress/token_trie.h"

namespace tailrace {
namespace {

/// The codes of a sample, grouped by the code before them in their row. That counts pairs without a hash table.
class Followers {
 public:
  /// `uses` has the count of each code.
  Followers(const CodedStrings<uint16_t>& coded, std::span<const uint32_t> uses)
      : begins_(uses.size()), ends_(uses.size()), codes_(coded.codes.size()) {
    std::exclusive_scan(uses.begin(), uses.end(), begins_.begin(), 0U);
    std::ranges::copy(begins_, ends_.begin());
    Vector<uint8_t> follows(coded.codes.size() + 1, 1);
    for (const uint32_t row_start : coded.code_offsets) follows[row_start] = 0;
    for (size_t i = 1; i < coded.codes.size(); ++i) {
      uint32_t& end = ends_[coded.codes[i - 1]];
      codes_[end] = coded.codes[i];
      end += follows[i];
    }
  }

  std::span<const uint16_t> of(size_t code) const {
    return {codes_.data() + begins_[code], codes_.data() + ends_[code]};
  }

 private:
  Vector<uint32_t> begins_;
  Vector<uint32_t> ends_;
  Vector<uint16_t> codes_;
};

/// None of these repeats a token or another of them: the greedy parse would have cut both alike.
void propose(std::span<const Token> table, const Followers& followers, Growth growth,
             std::vector<TokenCandidate>& out) {
  // Taking the first byte from a follower saves that share of its code.
  Vector<uint16_t> first_byte_codes(table.size());
  Vector<float> first_byte_shares(table.size());
  for (size_t code = 0; code < table.size(); ++code) {
    const unsigned length = table[code].length();
    first_byte_codes[code] = length == 1 ? code : first_byte_codes[code - 1];
    first_byte_shares[code] = length > 1 && growth.by_one_byte ? 1.0F / static_cast<float>(length) : 0;
  }

  Vector<float> counts(table.size(), 0);
  for (size_t code = 0; code < table.size(); ++code) {
    const Token& head = table[code];
    if (followers.of(code).size() < 2 || head.length() >= growth.max_length) continue;
    for (const uint16_t follower : followers.of(code)) {
      counts[follower] += 1;
      counts[first_byte_codes[follower]] += first_byte_shares[follower];
    }
    const auto collect = [&](uint16_t tail) {
      const float count = std::exchange(counts[tail], 0);
      if (count >= 2 && head.length() + table[tail].length() <= growth.max_length) {
        out.push_back({Token(head, table[tail]), true, count});
      }
    };
    for (const uint16_t follower : followers.of(code)) {
      collect(follower);
      collect(first_byte_codes[follower]);
    }
  }
}

}  // namespace

std::vector<Token> with_single_bytes(std::span<const Token> tokens) {
  std::vector<Token> table;
  table.reserve(256 + tokens.size());
  for (unsigned byte = 0; byte < 256; ++byte) table.emplace_back(static_cast<uint8_t>(byte));
  std::ranges::copy_if(tokens, std::back_inserter(table), [](const Token& token) { return token.length() > 1; });
  // The first bytes are sorted without comparing, which leaves only short runs.
  const auto head = [](const Token& token) { return __builtin_bswap32(static_cast<uint32_t>(token.word())); };
  radix_sort<Token>(table, 32, head);
  for (auto run = table.begin(); run != table.end();) {
    const auto end = std::find_if(run, table.end(), [&](const Token& token) { return head(token) != head(*run); });
    std::sort(std::exchange(run, end), end);
  }
  return table;
}

TokenCounts count_tokens(std::span<const Token> table, const Column& sample, Growth growth) {
  const CodedStrings<uint16_t> coded = parse_greedily<uint16_t>(sample, TokenTrie(table));
  Vector<uint32_t> uses(table.size(), 0);
  for (const uint16_t code : coded.codes) ++uses[code];

  TokenCounts result{.code_count = coded.codes.size()};
  result.candidates.reserve(2 * table.size());
  for (size_t code = 0; code < table.size(); ++code) {
    result.candidates.push_back({table[code], false, static_cast<float>(uses[code])});
  }
  if (growth.max_length > 0) propose(table, Followers(coded, uses), growth, result.candidates);
  return result;
}

void sort_by_worth(std::span<RankedCandidate> ranking) {
  // The high bits of a positive float sort as it does, and these tell apart worths that differ by 1%.
  radix_sort(ranking, 16, [](const RankedCandidate& ranked) {
    return ~std::bit_cast<uint32_t>(static_cast<float>(ranked.worth)) >> 15;
  });
}

}  // namespace tailrace
