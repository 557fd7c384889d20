#include "kernels/trie.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/trie.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tailrace::kernels::HWY_NAMESPACE {

/// Each load that may miss the cache has a loop of its own, with little that waits for it, so that many are under way
/// at once. The compiler vectorises the arithmetic around them. One loop for all takes twice as long.
template <unsigned kLength>
void take_step(const TrieLevel level, size_t count, TrieSearches& searches) {
  if (!level.words) return;
  const auto key_of = [&](size_t i) HWY_ATTR { return trie_key(kLength, searches.nodes[i], searches.next_bytes[i]); };

  alignas(64) TrieSearches::Words slots;
  for (size_t i = 0; i < count; ++i) slots[i] = level.hash.hash_of(key_of(i));
  HWY_UNROLL(4)
  for (size_t i = 0; i < count; ++i) slots[i] = level.hash.slot_of(slots[i]);

  alignas(64) TrieSearches::Words words;
  alignas(64) TrieSearches::Words tags;
  HWY_UNROLL(4)
  for (size_t i = 0; i < count; ++i) {
    words[i] = level.words[slots[i]];
    if constexpr (kLength == 8) tags[i] = level.tags[slots[i]];
  }

  for (size_t i = 0; i < count; ++i) {
    const PerfectHash::Key key = key_of(i);
    uint64_t difference = words[i] ^ key.word;
    uint64_t after = 0;
    if constexpr (kLength == 8) {
      difference |= tags[i] ^ key.tag;
      after = searches.later_bytes[i];
    } else {
      after = searches.next_bytes[i] >> 8 * kLength;
    }
    // All ones if the edge is there. Arithmetic, because SSE2 cannot compare words and a branch would be mispredicted.
    // A number or its negative has the top bit set, unless it is 0: so a difference of 5 gives 1 - 1, and 0 gives 0
    // - 1.
    const uint64_t found = ((difference | (0 - difference)) >> 63) - 1;
    searches.nodes[i] = ((level.first_node + slots[i]) & found) | (searches.nodes[i] & ~found);
    searches.next_bytes[i] = (after & found) | (searches.next_bytes[i] & ~found);
  }
}

void descend_trie(const std::array<TrieLevel, 4>& levels, size_t count, TrieSearches& searches) {
  take_step<8>(levels[3], count, searches);
  take_step<4>(levels[2], count, searches);
  take_step<2>(levels[1], count, searches);
  take_step<1>(levels[0], count, searches);
}

}  // namespace tailrace::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "kernels/call.h"

namespace tailrace::kernels {

void descend_trie(const std::array<TrieLevel, 4>& levels, size_t count, TrieSearches& searches) {
  TAILRACE_CALL(descend_trie, levels, count, searches);
}

}  // namespace tailrace::kernels
#endif
