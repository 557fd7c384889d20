// Samples of strings, to train tables on and to estimate sizes by.
#pragma once

#include <cstdint>

#include "array/column.h"

namespace tailrace {

/// Enough to tell within a few percent how well a table compresses.
constexpr uint64_t kEstimateSampleBytes = 8 * kKiB;

/// The bytes of the valid rows.
uint64_t string_bytes(const Column& strings);

struct StringSample {
  Column strings;
  uint64_t bytes = 0;
  uint64_t source_bytes = 0;

  /// What a count within the sample suggests for all the strings that it was drawn from.
  uint64_t extrapolate(uint64_t count) const { return bytes == 0 ? source_bytes : count * source_bytes / bytes; }
};

/// Draws samples in which every byte of a column is about as likely as any other. They depend on the values alone.
class StringSampler {
 public:
  /// `strings` must outlive the sampler.
  explicit StringSampler(const Column& strings) : strings_(strings), total_bytes_(string_bytes(strings)) {}

  uint64_t total_bytes() const { return total_bytes_; }

  /// About `bytes` of short rows or of pieces of long ones, different at each call. All the rows, if they are no more.
  StringSample draw(uint64_t bytes);

 private:
  uint64_t random_below(uint64_t bound);

  const Column& strings_;
  uint64_t total_bytes_;
  uint64_t random_state_ = 0;
};

}  // namespace tailrace
