#include "base/int256.h"

namespace tailrace {

Int256 Int256::from_bytes(const void* bytes, unsigned width) {
  Int256 value = static_cast<const int8_t*>(bytes)[width - 1] < 0 ? -1 : 0;
  std::memcpy(value.words.data(), bytes, width);
  return value;
}

const Int256& Int256::power_of_ten(unsigned exponent) {
  static const auto powers = [] {
    std::array<Int256, 77> table{1};
    for (size_t i = 1; i < table.size(); ++i) table[i] = table[i - 1] * 10;
    return table;
  }();
  return powers[exponent];
}

uint64_t Int256::divide_unsigned(uint64_t divisor) {
  uint64_t remainder = 0;
  for (size_t i = words.size(); i-- > 0;) {
    const Uint128 dividend = Uint128{remainder} << 64 | words[i];
    words[i] = static_cast<uint64_t>(dividend / divisor);
    remainder = static_cast<uint64_t>(dividend % divisor);
  }
  return remainder;
}

std::strong_ordering operator<=>(const Int256& a, const Int256& b) {
  if (a.words[3] != b.words[3]) return static_cast<int64_t>(a.words[3]) <=> static_cast<int64_t>(b.words[3]);
  if (a.words[2] != b.words[2]) return a.words[2] <=> b.words[2];
  return static_cast<Uint128>(a.low()) <=> static_cast<Uint128>(b.low());
}

Int256 operator+(const Int256& a, const Int256& b) {
  Int256 sum;
  Uint128 carry = 0;
  for (size_t i = 0; i < 4; ++i) {
    carry += Uint128{a.words[i]} + b.words[i];
    sum.words[i] = static_cast<uint64_t>(carry);
    carry >>= 64;
  }
  return sum;
}

Int256 operator-(const Int256& a, const Int256& b) {
  Int256 complement;
  for (size_t i = 0; i < 4; ++i) complement.words[i] = ~b.words[i];
  return a + complement + 1;
}

Int256 operator*(const Int256& a, const Int256& b) {
  Int256 product;
  for (size_t i = 0; i < 4; ++i) {
    Uint128 carry = 0;
    for (size_t j = 0; i + j < 4; ++j) {
      carry += Uint128{a.words[i]} * b.words[j] + product.words[i + j];
      product.words[i + j] = static_cast<uint64_t>(carry);
      carry >>= 64;
    }
  }
  return product;
}

}  // namespace tailrace
