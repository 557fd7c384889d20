// Samples that look random, but are the same on every run and machine.
#pragma once

#include <cstdint>

namespace tailrace {

/// 2^64 over the golden ratio: a multiplier that spreads any bits into the high ones.
constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;

/// Where the `index`th of `count` samples of `rows` rows lies: one in each equal part, at a place that looks random so
/// that no period in the values can hide from it. `count` is at most `rows`.
inline uint64_t sample_position(uint64_t index, uint64_t count, uint64_t rows) {
  const uint64_t scrambled = index * index * kGoldenRatio >> 32;
  const uint64_t stride = (rows << 16) / count;  // With 16 bits of fraction.
  return (index * stride >> 16) + (scrambled * (stride >> 16) >> 32);
}

}  // namespace tailrace
