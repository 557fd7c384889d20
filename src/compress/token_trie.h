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

namespace tailrace {

class TokenTrie final : public TokenMatcher<uint16_t> {
 public:
  /// The tokens are distinct and sorted, and include every single byte. A token's code is its index.
  explicit TokenTrie(std::span<const Token> tokens);

  void advance(const uint8_t* text, std::span<ParseCursor> cursors, uint16_t* codes) const override;

 private:
  /// A node's index times 16, plus its depth less one.
  using NodeRef = uint32_t;

  struct Edge {
    uint64_t label;
    NodeRef from;
    NodeRef to;
  };

  /// The edges of one length, under a perfect hash: an edge's hash picks a multiplier, which was chosen to send it to a
  /// slot of its own.
  class EdgeTable {
   public:
    void assign(std::span<const Edge> edges);

    /// Moves each node along its edge of sizeof(Label) bytes, if it has the one that the text goes on with.
    template <class Label>
    void descend(const uint8_t* text, std::span<const ParseCursor> cursors, NodeRef* nodes) const;

   private:
    bool try_placing(std::span<const Edge> edges);

    uint64_t seed_ = 0;
    unsigned shift_ = 0;
    Vector<uint32_t> multipliers_;
    Vector<Edge> slots_;
  };

  struct Match {
    uint16_t code;
    uint16_t length;
  };

  std::array<EdgeTable, 4> edges_;  // Of 1, 2, 4 and 8 bytes.
  std::vector<Match> matches_;      // By node.
  std::vector<Match> shorter_;      // By code: the longest other token that it starts with.
};

}  // namespace tailrace
