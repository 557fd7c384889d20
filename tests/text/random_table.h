#pragma once

#include <random>

#include "array/array.h"

namespace tailrace::testing {

/// Seeded columns whose values change in kind every few hundred rows, so that blocks take each fast path and miss each.
class RandomColumns {
 public:
  explicit RandomColumns(uint64_t seed) : random_(seed) {}

  /// Every buffer has exactly its size, so that a sanitizer sees a read past its end.
  ArrayPtr array(const Field& field, uint64_t rows);

 private:
  uint64_t below(uint64_t limit) { return random_() % limit; }
  Buffer bits(uint64_t rows, bool mostly_set);
  Buffer fixed_values(const Field& field, uint64_t rows);
  double floating(unsigned mood);
  std::string text(unsigned mood, bool is_binary);
  ArrayPtr strings(const Field& field, uint64_t rows, ArrayPtr validity);

  std::mt19937_64 random_;
};

}  // namespace tailrace::testing
