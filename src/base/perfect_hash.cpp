#include "base/perfect_hash.h"

#include <algorithm>

namespace tailrace {
namespace {

constexpr uint32_t kNone = UINT32_MAX;

/// After this many multipliers for one bucket, its hashes are taken to be too alike, and another seed is tried.
constexpr uint32_t kMaxMultipliers = 4096;

}  // namespace

PerfectHash::PerfectHash(std::span<const Key> keys) {
  const unsigned bits = std::bit_width(keys.size() + keys.size() / 2);
  multipliers_.resize(size_t{1} << bits);
  lookup_.multipliers_ = multipliers_.data();
  lookup_.shift_ = 64 - bits;
  lookup_.seed_ = 0xD6E8FEB86659FD93;  // Any odd number whose bits look random.
  while (!try_placing(keys)) lookup_.seed_ = lookup_.seed_ * kGoldenRatio + 2;
}

bool PerfectHash::try_placing(std::span<const Key> keys) {
  // Chains the keys of each bucket.
  Vector<uint64_t> hashes(keys.size());
  Vector<uint32_t> next(keys.size());
  Vector<uint32_t> heads(slot_count(), kNone);
  const auto bucket_of = [&](uint32_t key) { return hashes[key] >> lookup_.shift_; };
  for (uint32_t key = 0; key < keys.size(); ++key) {
    hashes[key] = lookup_.hash_of(keys[key]);
    next[key] = std::exchange(heads[bucket_of(key)], key);
  }

  std::ranges::fill(multipliers_, 1);
  Vector<bool> taken(slot_count(), false);
  const auto place_bucket = [&](uint32_t head) {
    for (uint32_t attempt = 1; attempt <= kMaxMultipliers; ++attempt) {
      const auto multiplier = static_cast<uint32_t>(attempt * kGoldenRatio >> 32 | 1);
      const auto is_taken = [&](uint32_t key) -> bool& { return taken[lookup_.scatter(hashes[key], multiplier)]; };
      uint32_t stuck = head;
      for (; stuck != kNone && !is_taken(stuck); stuck = next[stuck]) is_taken(stuck) = true;
      if (stuck == kNone) {
        multipliers_[bucket_of(head)] = multiplier;
        return true;
      }
      for (uint32_t placed = head; placed != stuck; placed = next[placed]) is_taken(placed) = false;
    }
    return false;
  };

  // Buckets of several keys go first, while most slots are free.
  Vector<uint32_t> crowded(keys.size());
  Vector<uint32_t> alone(keys.size());
  size_t crowded_count = 0;
  size_t alone_count = 0;
  for (uint32_t key = 0; key < keys.size(); ++key) {
    const size_t is_head = heads[bucket_of(key)] == key;
    const size_t is_last = next[key] == kNone;
    crowded[crowded_count] = alone[alone_count] = key;
    crowded_count += is_head & ~is_last;
    alone_count += is_head & is_last;
  }
  return std::all_of(crowded.begin(), crowded.begin() + crowded_count, place_bucket) &&
         std::all_of(alone.begin(), alone.begin() + alone_count, place_bucket);
}

}  // namespace tailrace
