#pragma once

#include <atomic>
#include <span>

#include "array/array.h"
#include "base/lazy.h"

namespace tailrace {

/// Row numbers in strictly ascending order, such as the ends of runs or the positions of patches. Thread-safe.
///
/// They are decoded and checked once, unless only a few rows are ever wanted or there are too many to hold. Then the
/// part that matters is found by a binary search of the compressed form.
class AscendingRows {
 public:
  /// Consecutive values, of which the first has the index `first`.
  struct Excerpt {
    uint64_t first;
    std::span<const uint64_t> values;
  };

  /// `values` is an integer array whose values should lie in `allowed`. `encoding` is named in errors.
  AscendingRows(const char* encoding, ArrayPtr values, RowRange allowed)
      : encoding_(encoding), values_(std::move(values)), allowed_(allowed) {}

  /// Calls `visit(part, position, excerpt)` for consecutive parts of `rows`. The excerpt starts at the first value that
  /// is not below the part's first row, and reaches at least to the first that is not below its last, if there is one.
  template <class Visit>
  void for_each_excerpt(const Selection& rows, const Visit& visit) const {
    if (rows.empty()) return;
    if (const Vector<uint64_t>* all = decode_all(rows.size())) return visit(rows, 0, excerpt_of(*all, rows[0]));
    for (uint64_t position = 0; position < rows.size();) {
      const Selection part = rows.within({rows[position], rows[position] + kSearchedSpan});
      const uint64_t first = search(part[0]);
      const Vector<uint64_t> values = read({first, std::min(values_->size(), first + part.bounds().size())});
      visit(part, position, Excerpt{first, values});
      position += part.size();
    }
  }

 private:
  /// The rows that one search serves.
  static constexpr uint64_t kSearchedSpan = 8 * kBlockRows;

  const Vector<uint64_t>* decode_all(uint64_t rows_wanted) const;
  static Excerpt excerpt_of(std::span<const uint64_t> all, uint64_t row);
  uint64_t search(uint64_t row) const;
  Vector<uint64_t> read(RowRange indices) const;

  const char* encoding_;
  ArrayPtr values_;
  RowRange allowed_;
  mutable std::atomic<uint64_t> rows_wanted_ = 0;
  Lazy<Vector<uint64_t>> all_;
};

}  // namespace tailrace
