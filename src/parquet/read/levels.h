// From a page's repetition and definition levels to the offsets and validities of Arrow.
//
// Depth 0 is the rows, and depth n + 1 the elements of the lists at depth n. An entry starts a slot at a depth if it
// repeats no deeper list, and is defined far enough for the lists above it to have an element. For a nullable list of
// nullable integers, whose elements exist from definition level 2 on:
//
//   rows        [1, null]   []   null   [2]
//   repetition   0  1       0    0       0
//   definition   3  2       1    0       3
//   depth 0      x          x    x       x     offsets 0 2 2 2 3, valid from level 1: 1 1 0 1
//   depth 1      x  x                    x     valid from level 3: 1 0 1
#pragma once

#include <vector>

#include "base/lazy.h"
#include "parquet/read/hybrid.h"
#include "parquet/read/schema.h"

namespace tailrace::parquet::read {

/// Thread-safe.
class Levels {
 public:
  /// Both series have one level for each entry, and there is at least one. Throws kCorrupt for levels that no data has.
  Levels(const Leaf& leaf, const Hybrid& repetitions, Hybrid definitions);

  /// How many slots start in this page.
  uint32_t slots(unsigned depth) const { return depths_[depth].slots; }

  /// Whether the first entries belong to a row that starts in an earlier page.
  bool continues_row() const { return continues_row_; }

  /// For the lists at `depth`: the number of each one's first element, and then that of all elements. Elements before
  /// the first offset belong to the last list of an earlier page.
  std::span<const uint32_t> offsets(unsigned depth) const { return depths_[depth].offsets; }

  /// A bit for each slot at `depth`, set if it is defined to `level`. Empty if all are.
  const Buffer& validity(unsigned depth, unsigned level) const;

 private:
  struct Depth {
    unsigned least_level = 0;  // From which a slot exists.
    Bitmap starts;             // A bit for each entry. Empty for the rows of a leaf that is in no list.
    uint32_t slots = 0;
    Vector<uint32_t> offsets;
  };

  void find_lists(const Leaf& leaf, const Hybrid& repetitions);

  Hybrid definitions_;
  bool continues_row_ = false;
  std::vector<Depth> depths_;
  std::vector<Lazy<Buffer>> validities_;  // By level, each of which belongs to one depth.
};

}  // namespace tailrace::parquet::read
