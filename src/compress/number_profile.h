// The schemes for numbers. Each looks at a profile of the values and says what it would cost, or that it does not suit.
// A candidate refers to its profile.
#pragma once

#include <optional>
#include <vector>

#include "compress/numbers.h"

namespace tailrace {

/// What every scheme wants to know about some numbers that are not all equal.
struct NumberProfile {
  static constexpr uint64_t kSampleSize = 1024;

  const Numbers& numbers;
  uint64_t size;

  /// As Numbers::at() gives them. Floats are ordered by their bits, which says only whether they differ.
  uint64_t min;
  uint64_t max;

  /// Rows from all over, in order, as Numbers::at() gives them. All the rows, if there are few.
  std::vector<uint64_t> sample;

  /// The cost of a row in the best scheme that makes no use of repeats.
  double value_bits = 0;

  /// The cost of the best candidate so far, so that a scheme can give up early.
  double cost_to_beat = 0;
};

/// Of `count` values within the profile's range: plain, or packed if they fill enough of a block.
inline double cost_of_some_values(const NumberProfile& profile, double count) {
  const double packed = std::bit_width(profile.max - profile.min) * std::max<double>(count, kBlockRows);
  return std::min(8.0 * profile.numbers.width() * count, packed);
}

// Schemes that make each value smaller.
std::optional<Candidate> consider_sequence(const NumberProfile& profile, Cascade cascade);
std::optional<Candidate> consider_packing(const NumberProfile& profile, Cascade cascade);
std::optional<Candidate> consider_alp(const NumberProfile& profile, Cascade cascade);
std::optional<Candidate> consider_alp_rd(const NumberProfile& profile, Cascade cascade);

// Schemes that store a repeated value once.
std::optional<Candidate> consider_run_end(const NumberProfile& profile, Cascade cascade);
std::optional<Candidate> consider_sparse(const NumberProfile& profile, Cascade cascade);
std::optional<Candidate> consider_dictionary(const NumberProfile& profile, Cascade cascade);
std::optional<Candidate> consider_rle(const NumberProfile& profile, Cascade cascade);

}  // namespace tailrace
