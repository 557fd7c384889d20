#pragma once

#include <cstdint>
#include <span>

#include "base/buffer.h"
#include "base/sampling.h"

namespace tailrace {

/// Gives each of a set of keys a slot of its own, so that a lookup compares once and never branches. A key's hash picks
/// a multiplier, which was chosen to send all the keys that pick it to free slots.
class PerfectHash {
 public:
  struct Key {
    uint64_t word;
    uint64_t tag = 0;  ///< A few more bits.
  };

  /// What lookups need, small enough for a loop to keep in registers.
  class Lookup {
   public:
    uint64_t hash_of(Key key) const { return key.word * seed_ + key.tag * kGoldenRatio; }

    /// A key that is not in the set gets some slot too.
    uint64_t slot_of(uint64_t hash) const { return scatter(hash, multipliers_[hash >> shift_]); }

   private:
    friend PerfectHash;

    uint64_t scatter(uint64_t hash, uint32_t multiplier) const { return hash * multiplier >> shift_; }

    const uint32_t* multipliers_ = nullptr;
    uint64_t seed_ = 0;
    uint64_t shift_ = 0;
  };

  PerfectHash() = default;

  /// The keys are distinct, and there is at least one.
  explicit PerfectHash(std::span<const Key> keys);

  size_t slot_count() const { return multipliers_.size(); }
  Lookup lookup() const { return lookup_; }

 private:
  bool try_placing(std::span<const Key> keys);

  Vector<uint32_t> multipliers_;
  Lookup lookup_;
};

}  // namespace tailrace
