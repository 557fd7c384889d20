// Searches of a trie whose edges are 8, 4, 2 or 1 bytes long, for many strings at once. A search tries one edge of each
// length in turn, and stays where it is if there is none. compress/token_trie.h says what that finds.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "base/perfect_hash.h"

namespace tailrace::kernels {

/// What an edge of `length` bytes is found by. One of eight starts from one of the nodes 0 to 255.
inline PerfectHash::Key trie_key(unsigned length, uint64_t from, uint64_t bytes) {
  if (length == 8) return {.word = bytes, .tag = from};
  return {.word = from << 32 | (bytes & low_bits(8 * length))};
}

/// The edges of one length, by their slots. Each leads to the node `first_node` plus its slot.
struct TrieLevel {
  PerfectHash::Lookup hash;
  const uint64_t* words = nullptr;  ///< Null if there are no edges.
  const uint16_t* tags = nullptr;   ///< For edges of eight bytes.
  uint64_t first_node = 0;
};

struct TrieSearches {
  static constexpr size_t kCapacity = 256;
  using Words = std::array<uint64_t, kCapacity>;

  alignas(64) Words nodes;
  Words next_bytes;   ///< The eight that follow the node.
  Words later_bytes;  ///< The eight after those.
};

/// Moves the first `count` searches on to their last nodes. `levels[i]` has the edges of 2^i bytes.
void descend_trie(const std::array<TrieLevel, 4>& levels, size_t count, TrieSearches& searches);

}  // namespace tailrace::kernels
