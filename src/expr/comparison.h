#pragma once

#include <compare>

namespace tailrace {

/// One of SQL's comparisons, as the outcomes that it accepts: `<=` is {.less = true, .equal = true}.
struct Comparison {
  bool less = false;
  bool equal = false;
  bool greater = false;

  bool accepts(std::strong_ordering order) const { return order < 0 ? less : order == 0 ? equal : greater; }

  /// True wherever this is false. Values have a total order, so that holds for NaN too.
  Comparison negated() const { return {!less, !equal, !greater}; }

  /// The same question with its two sides exchanged.
  Comparison mirrored() const { return {greater, equal, less}; }
};

constexpr Comparison kEquals{.equal = true};
constexpr Comparison kNotBelow{.equal = true, .greater = true};
constexpr Comparison kNotAbove{.less = true, .equal = true};

}  // namespace tailrace
