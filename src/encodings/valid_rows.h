// For encodings that store nothing for null rows, so that the k-th value belongs to the k-th valid row.
#pragma once

#include "array/array.h"
#include "base/lazy.h"

namespace tailrace {

/// Finds the values of rows. Thread-safe.
class ValidRows {
 public:
  struct Located {
    Selection positions;  ///< Which of the rows asked about are valid.
    Selection values;     ///< The value of each of those.
  };

  /// `validity` is null if every row is valid. It has to agree with `value_count`; `encoding` is named if it does not.
  ValidRows(const char* encoding, ArrayPtr validity, uint64_t rows, uint64_t value_count);

  const ArrayPtr& validity() const { return validity_; }
  Located locate(const Selection& rows) const;

  /// The values of those of the rows that are valid.
  Selection values_of(const Selection& rows) const;

  /// Reads `values`, which has one for each valid row, at `rows`. Null rows get zeros.
  void read_spread(const Array& values, const Selection& rows, FixedSpan out) const;

 private:
  struct Index {
    Bitmap valid;
    Vector<uint32_t> ranks;  // How many valid rows come before each word.

    /// How many valid rows come before `row`, which is one of the rows.
    uint64_t rank(uint64_t row) const {
      return ranks[row / 64] + std::popcount(valid.words()[row / 64] & low_bits(row % 64));
    }
  };

  const Index& index() const;

  const char* encoding_;
  ArrayPtr validity_;
  uint64_t value_count_;
  Lazy<Index> index_;
};

/// Fixed-width `values` without nulls, spread over the valid ones of `size` rows. `validity` may be null.
ArrayPtr spread_over_valid_rows(TypePtr type, uint64_t size, ArrayPtr values, ArrayPtr validity);

}  // namespace tailrace
