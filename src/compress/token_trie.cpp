#include "compress/token_trie.h"

#include "base/sampling.h"

namespace tailrace {
namespace {

constexpr uint32_t kNone = UINT32_MAX;

/// After this many multipliers for one bucket, its hashes are taken to be too alike.
constexpr uint32_t kMaxMultipliers = 4096;

uint64_t hash_edge(uint64_t label, uint32_t from, uint64_t seed) { return (label + from * kGoldenRatio) * seed ^ from; }

}  // namespace

TokenTrie::TokenTrie(std::span<const Token> tokens) : matches_(256), shorter_(tokens.size()) {
  std::array<std::vector<Edge>, 4> edges;
  for (auto& list : edges) list.reserve(tokens.size());
  matches_.reserve(3 * tokens.size());

  // By depth less one, along the last token. In sorted order, all that the next one shares with any is shared with it.
  std::array<NodeRef, Token::kMaxLength> nodes{};
  std::array<Match, Token::kMaxLength> longest{};

  for (size_t code = 0; code < tokens.size(); ++code) {
    const Token& token = tokens[code];
    const Match match{static_cast<uint16_t>(code), static_cast<uint16_t>(token.length())};
    const unsigned last = token.length() - 1;
    if (last == 0) {
      nodes[0] = token.data()[0] * Token::kMaxLength;
      matches_[token.data()[0]] = longest[0] = match;
      continue;
    }
    for (unsigned level = token.shared_prefix(tokens[code - 1]); level <= last; ++level) {
      nodes[level] = kNone;
      longest[level] = longest[level - 1];
    }
    shorter_[code] = longest[last];
    longest[last] = match;

    for (unsigned level = 0; level != last;) {
      const unsigned stride = std::bit_floor(last - level);
      const unsigned next = level + stride;
      if (nodes[next] == kNone) {
        nodes[next] = static_cast<NodeRef>(matches_.size() * Token::kMaxLength + next);
        matches_.push_back(longest[next]);
        const auto label = static_cast<uint64_t>(load<Uint128>(token.data()) >> (8 * (level + 1)));
        edges[std::countr_zero(stride)].push_back({label & low_bits(8 * stride), nodes[level], nodes[next]});
      }
      level = next;
    }
  }
  for (size_t i = 0; i < edges.size(); ++i) edges_[i].assign(edges[i]);
}

void TokenTrie::advance(const uint8_t* text, std::span<ParseCursor> cursors, uint16_t* codes) const {
  // Each step is taken for all rows before the next, so that no lookup waits for another.
  std::array<NodeRef, kMaxCursors> nodes;
  for (size_t i = 0; i < cursors.size(); ++i) nodes[i] = text[cursors[i].at] * Token::kMaxLength;
  edges_[3].descend<uint64_t>(text, cursors, nodes.data());
  edges_[2].descend<uint32_t>(text, cursors, nodes.data());
  edges_[1].descend<uint16_t>(text, cursors, nodes.data());
  edges_[0].descend<uint8_t>(text, cursors, nodes.data());

  for (size_t i = 0; i < cursors.size(); ++i) {
    ParseCursor& cursor = cursors[i];
    Match match = matches_[nodes[i] / Token::kMaxLength];
    // Only a token that ends in zeros can have matched the padding after the row.
    while (match.length > cursor.end - cursor.at) match = shorter_[match.code];
    codes[cursor.out++] = match.code;
    cursor.at += match.length;
  }
}

template <class Label>
void TokenTrie::EdgeTable::descend(const uint8_t* text, std::span<const ParseCursor> cursors, NodeRef* nodes) const {
  if (slots_.empty()) return;
  const Edge* slots = slots_.data();
  const uint32_t* multipliers = multipliers_.data();
  const uint64_t seed = seed_;
  const unsigned shift = shift_;
  for (size_t i = 0; i < cursors.size(); ++i) {
    const NodeRef node = nodes[i];
    const uint64_t label = load<Label>(text + cursors[i].at + node % Token::kMaxLength + 1);
    const uint64_t hash = hash_edge(label, node, seed);
    const Edge& edge = slots[hash * multipliers[hash >> shift] >> shift];
    const NodeRef found = ((edge.label ^ label) | (edge.from ^ node)) == 0;
    nodes[i] = node + ((edge.to - node) & (0 - found));
  }
}

void TokenTrie::EdgeTable::assign(std::span<const Edge> edges) {
  if (edges.empty()) return;
  const unsigned bits = std::bit_width(edges.size() + edges.size() / 2);
  shift_ = 64 - bits;
  slots_.resize(size_t{1} << bits);
  multipliers_.resize(slots_.size());
  seed_ = 0xD6E8FEB86659FD93;
  while (!try_placing(edges)) seed_ = seed_ * kGoldenRatio + 2;
}

bool TokenTrie::EdgeTable::try_placing(std::span<const Edge> edges) {
  std::ranges::fill(slots_, Edge{0, kNone, 0});
  std::ranges::fill(multipliers_, 1);

  // Chains the edges of each bucket.
  Vector<uint64_t> hashes(edges.size());
  Vector<uint32_t> next(edges.size());
  Vector<uint32_t> heads(slots_.size(), kNone);
  for (uint32_t i = 0; i < edges.size(); ++i) {
    hashes[i] = hash_edge(edges[i].label, edges[i].from, seed_);
    next[i] = std::exchange(heads[hashes[i] >> shift_], i);
  }

  const auto place_bucket = [&](uint32_t head) {
    for (uint32_t attempt = 1; attempt <= kMaxMultipliers; ++attempt) {
      const auto multiplier = static_cast<uint32_t>(attempt * kGoldenRatio >> 32 | 1);
      const auto slot_of = [&](uint32_t edge) -> Edge& { return slots_[hashes[edge] * multiplier >> shift_]; };
      uint32_t stuck = head;
      for (; stuck != kNone && slot_of(stuck).from == kNone; stuck = next[stuck]) slot_of(stuck) = edges[stuck];
      if (stuck == kNone) {
        multipliers_[hashes[head] >> shift_] = multiplier;
        return true;
      }
      for (uint32_t placed = head; placed != stuck; placed = next[placed]) slot_of(placed).from = kNone;
    }
    return false;
  };

  // Buckets of several edges go first, while most slots are free.
  for (const bool several : {true, false}) {
    for (uint32_t i = 0; i < edges.size(); ++i) {
      if (heads[hashes[i] >> shift_] == i && (next[i] != kNone) == several && !place_bucket(i)) return false;
    }
  }
  return true;
}

}  // namespace tailrace
