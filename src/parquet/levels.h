// Takes nested values apart into leaves, each with the levels that let a reader put them together again.
#pragma once

#include <functional>

#include "array/column.h"

namespace tailrace::parquet {

/// Whole rows of one leaf, with an entry for each value, null and empty list.
///
///   [1, null], [], null, [2]   has repetition 0 1 0 0 0, definition 3 2 1 0 3, and the values 1 2
struct Entries {
  uint64_t count = 0;
  uint8_t max_repetition = 0;
  uint8_t max_definition = 0;

  /// `count` levels each, or null if the greatest is 0. An entry starts a row if its repetition level is 0, and has a
  /// value if its definition level is the greatest.
  const uint8_t* repetition = nullptr;
  const uint8_t* definition = nullptr;

  /// A bit for each slot of the leaf's column, set if an entry has that value. Has no bytes if all are set.
  BitView present;

  /// These take ranges of entries.
  uint64_t rows_in(uint64_t begin, uint64_t end) const;
  uint64_t values_in(uint64_t begin, uint64_t end) const;

  /// Where the `rows` rows from `begin` on end, or all if there are fewer.
  uint64_t end_of_rows(uint64_t begin, uint64_t rows) const;

  /// The entry that has a value after `skipped` others from `begin` on. There is one.
  uint64_t entry_of_value(uint64_t begin, uint64_t skipped) const;

  /// The first entry of the row that holds `entry`.
  uint64_t row_start(uint64_t entry) const;
};

/// Calls `visit` for each leaf of `column` in turn. `field` is its form, in which lists have 64-bit offsets.
/// Both parts of a variant count as required, and a null in one is kUnsupported.
void for_each_leaf(const Field& field, const Column& column,
                   const std::function<void(const Entries& entries, const Column& leaf)>& visit);

}  // namespace tailrace::parquet
