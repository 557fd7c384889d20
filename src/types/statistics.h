// What is known about a column's values without reading them.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>

#include "base/int256.h"
#include "base/row_range.h"

namespace tailrace {

/// Stands in for std::monostate. libstdc++ 12 takes a variant of only plain values and strings never to be without a
/// value, and so crashes when copying one runs out of memory. A destructor keeps this from being a plain value.
struct Unknown {
  ~Unknown() {}  // NOLINT(modernize-use-equals-default)
  auto operator<=>(const Unknown&) const = default;
};

/// One value of an ordered type, as the type stores it: Int256 for integers, unscaled decimals and the ticks of dates
/// and times; double for every float; a string for text and binary of any kind; Unknown for that, or for null.
/// Two scalars of one type compare with the usual operators, and strings do so as unsigned bytes.
using Scalar = std::variant<Unknown, bool, Int256, double, std::string>;

inline bool is_known(const Scalar& scalar) { return scalar.index() != 0; }

/// Whatever is present here can be trusted; an input leaves out what cannot.
struct Statistics {
  /// Bounds on the values that are neither null nor NaN. They are never NaN.
  Scalar min;
  Scalar max;
  std::optional<uint64_t> null_count;
  std::optional<uint64_t> nan_count;

  /// Whether the bound is known to occur, and so is the least or the greatest value itself.
  bool min_is_exact = false;
  bool max_is_exact = false;
};

struct Zone {
  RowRange rows;
  Statistics statistics;
};

}  // namespace tailrace
