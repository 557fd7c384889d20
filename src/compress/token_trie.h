// Finds the longest token at a position in a fixed number of steps, none of which branches.
//
// It is a binary search over the token's length. From the first byte it tries to go 8 bytes deeper, then 4, 2 and 1:
// a token of 12 bytes has nodes at the depths 1, 9, 11 and 12. A step that finds no such edge stays where it is, and
// every node knows the longest token that is a prefix of it.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "compress/greedy_parse.h"
#include "kernels/trie.h"

namespace tailrace {

class TokenTrie final : public TokenMatcher<uint16_t> {
 public:
  /// The tokens are distinct and sorted, and include every single byte. A token's code is its index.
  explicit TokenTrie(std::span<const Token> tokens);

  void advance(const uint8_t* text, std::span<ParseCursor> cursors, uint16_t* codes) const override;

 private:
  struct Match {
    uint16_t code;
    uint16_t length;
  };

  /// An edge, and the node that it leads to, as they are found. Nodes are numbered in that order, after the 256 bytes.
  struct Edge {
    uint64_t label;  // Starts with its bytes.
    uint32_t from;
    uint32_t to;
    Match match;
  };

  /// What a kernels::TrieLevel points into. It numbers the nodes anew, by their edges' slots.
  struct Level {
    PerfectHash hash;
    Vector<uint64_t> words;
    Vector<uint16_t> tags;
  };

  std::array<std::vector<Edge>, 4> find_edges(std::span<const Token> tokens);
  void add_level(size_t index, std::span<const Edge> edges, std::span<uint32_t> final_nodes);

  std::array<Level, 4> storage_;
  std::array<kernels::TrieLevel, 4> levels_;
  Vector<Match> matches_;  // By node.
  Vector<Match> shorter_;  // By code: the longest other token that it starts with.
};

}  // namespace tailrace
