#include "compress/token_trie.h"

#include <numeric>

namespace tailrace {
namespace {

constexpr uint32_t kNone = UINT32_MAX;

}  // namespace

TokenTrie::TokenTrie(std::span<const Token> tokens) : matches_(256), shorter_(tokens.size()) {
  const std::array<std::vector<Edge>, 4> edges = find_edges(tokens);
  size_t node_count = 256;
  for (const auto& of_level : edges) node_count += of_level.size();
  Vector<uint32_t> final_nodes(node_count);
  std::iota(final_nodes.begin(), final_nodes.begin() + 256, 0);
  // An edge starts from a byte or from where a longer edge ends, so the longest are numbered first.
  for (size_t index = edges.size(); index-- > 0;) {
    if (!edges[index].empty()) add_level(index, edges[index], final_nodes);
  }
}

std::array<std::vector<TokenTrie::Edge>, 4> TokenTrie::find_edges(std::span<const Token> tokens) {
  std::array<std::vector<Edge>, 4> edges;
  for (auto& of_level : edges) of_level.reserve(tokens.size());
  uint32_t node_count = 256;

  // By depth less one, along the last token. In sorted order, all that the next one shares with any is shared with it.
  std::array<uint32_t, Token::kMaxLength> nodes{};
  std::array<Match, Token::kMaxLength> longest{};

  for (size_t code = 0; code < tokens.size(); ++code) {
    const Token& token = tokens[code];
    const Match match{static_cast<uint16_t>(code), static_cast<uint16_t>(token.length())};
    const unsigned last = token.length() - 1;
    if (last == 0) {
      nodes[0] = token.data()[0];
      matches_[nodes[0]] = longest[0] = match;
      continue;
    }
    for (unsigned place = token.shared_prefix(tokens[code - 1]); place <= last; ++place) {
      nodes[place] = kNone;
      longest[place] = longest[place - 1];
    }
    shorter_[code] = longest[last];
    longest[last] = match;

    for (unsigned place = 0; place != last;) {
      const unsigned stride = std::bit_floor(last - place);
      const unsigned next = place + stride;
      if (nodes[next] == kNone) {
        nodes[next] = node_count++;
        const auto label = static_cast<uint64_t>(load<Uint128>(token.data()) >> (8 * (place + 1)));
        edges[std::countr_zero(stride)].push_back({label, nodes[place], nodes[next], longest[next]});
      }
      place = next;
    }
  }
  return edges;
}

void TokenTrie::add_level(size_t index, std::span<const Edge> edges, std::span<uint32_t> final_nodes) {
  const unsigned length = 1U << index;
  Vector<PerfectHash::Key> keys(edges.size());
  std::ranges::transform(edges, keys.begin(), [&](const Edge& edge) {
    return kernels::trie_key(length, final_nodes[edge.from], edge.label);
  });

  Level& level = storage_[index];
  level.hash = PerfectHash(keys);
  // No key matches a slot that is left like this.
  level.words = Vector<uint64_t>(level.hash.slot_count(), UINT64_MAX);
  level.tags = Vector<uint16_t>(level.hash.slot_count(), UINT16_MAX);
  const size_t first_node = matches_.size();
  matches_.extend(level.hash.slot_count());

  const PerfectHash::Lookup lookup = level.hash.lookup();
  for (size_t i = 0; i < edges.size(); ++i) {
    const uint64_t slot = lookup.slot_of(lookup.hash_of(keys[i]));
    level.words[slot] = keys[i].word;
    level.tags[slot] = keys[i].tag;
    final_nodes[edges[i].to] = first_node + slot;
    matches_[first_node + slot] = edges[i].match;
  }
  levels_[index] = {lookup, level.words.data(), level.tags.data(), first_node};
}

void TokenTrie::advance(const uint8_t* text, std::span<ParseCursor> cursors, uint16_t* codes) const {
  static_assert(kMaxCursors <= kernels::TrieSearches::kCapacity);
  kernels::TrieSearches searches;
  for (size_t i = 0; i < cursors.size(); ++i) {
    const uint8_t* bytes = text + cursors[i].at;
    searches.nodes[i] = bytes[0];
    searches.next_bytes[i] = load<uint64_t>(bytes + 1);
    searches.later_bytes[i] = load<uint64_t>(bytes + 9);
  }
  kernels::descend_trie(levels_, cursors.size(), searches);

  const Match* matches = matches_.data();
  for (size_t i = 0; i < cursors.size(); ++i) {
    ParseCursor& cursor = cursors[i];
    Match match = matches[searches.nodes[i]];
    // Only a token that ends in zeros can have matched the padding after the row.
    while (cursor.at + match.length > cursor.end) match = shorter_[match.code];
    codes[cursor.out++] = match.code;
    cursor.at += match.length;
  }
}

}  // namespace tailrace
