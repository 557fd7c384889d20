// A CRC is the remainder of the message, as a polynomial, divided by a fixed polynomial P. So 16 bytes can be removed
// from the front of a message if their product with x^n mod P is added to the bytes n bits further on. This "folding"
// takes two carry-less multiplications. It shortens the message to a few vectors, which zlib's tables then finish.
#include "kernels/crc32.h"

#include <zlib.h>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/crc32.cpp"
#include <hwy/foreach_target.h>  // Includes this file again for each target.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tailrace::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

uint32_t crc32_by_tables(ByteSpan bytes, uint32_t before) {
  if (bytes.empty()) return before;  // zlib takes a null pointer as a request for the initial value.
  return crc32_z(before, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

#if HWY_TARGET == HWY_AVX3_DL || HWY_TARGET == HWY_AVX2

/// x^exponent mod P. This CRC keeps the highest power in the lowest bit, so multiplying by x is a shift to the right.
/// The product of two such reversed numbers comes out one bit too low, for which the last shift makes up.
constexpr uint64_t fold_factor(unsigned exponent) {
  constexpr uint32_t kPolynomial = 0xEDB88320;
  uint32_t remainder = 0x80000000;
  for (unsigned i = 0; i < exponent; ++i) remainder = (remainder >> 1) ^ (remainder % 2 == 1 ? kPolynomial : 0);
  return uint64_t{remainder} << 1;
}

uint32_t crc32(ByteSpan bytes, uint32_t before) {
  // AVX2 can be relied on to multiply only 16 bytes at a time.
  constexpr size_t kVectorBytes = HWY_TARGET == HWY_AVX3_DL ? 64 : 16;
  // Four vectors are folded side by side, so that no multiplication waits for the one before it.
  constexpr size_t kStepBytes = 4 * kVectorBytes;
  if (bytes.size() < 2 * kStepBytes) return crc32_by_tables(bytes, before);

  const hn::FixedTag<uint64_t, kVectorBytes / 8> d;
  const hn::Repartition<uint8_t, decltype(d)> d8;
  using Words = hn::Vec<decltype(d)>;
  const auto vector_at = [&](size_t index) {
    return hn::BitCast(d, hn::LoadU(d8, reinterpret_cast<const uint8_t*>(bytes.data()) + index * kVectorBytes));
  };
  // The first half of 16 bytes has 64 bits further to go than the second. The products lie 32 bits above the factors.
  constexpr uint64_t kFirstHalf = fold_factor(8 * kStepBytes + 32);
  constexpr uint64_t kSecondHalf = fold_factor(8 * kStepBytes - 32);
  const Words factors = hn::Dup128VecFromValues(d, kFirstHalf, kSecondHalf);
  const auto fold = [&](Words front, size_t index) {
    return hn::Xor3(hn::CLMulLower(front, factors), hn::CLMulUpper(front, factors), vector_at(index));
  };

  Words first = hn::Xor(vector_at(0), hn::IfThenElseZero(hn::FirstN(d, 1), hn::Set(d, uint64_t{~before})));
  Words second = vector_at(1);
  Words third = vector_at(2);
  Words fourth = vector_at(3);
  for (bytes = bytes.subspan(kStepBytes); bytes.size() >= kStepBytes; bytes = bytes.subspan(kStepBytes)) {
    first = fold(first, 0);
    second = fold(second, 1);
    third = fold(third, 2);
    fourth = fold(fourth, 3);
  }
  uint64_t folded[4][kVectorBytes / 8];
  hn::StoreU(first, d, folded[0]);
  hn::StoreU(second, d, folded[1]);
  hn::StoreU(third, d, folded[2]);
  hn::StoreU(fourth, d, folded[3]);
  // `before` is in the folded bytes already, so zlib, which inverts what it is given, has to start from zero.
  return crc32_by_tables(bytes, crc32_by_tables(std::as_bytes(std::span(folded)), UINT32_MAX));
}

#else

uint32_t crc32(ByteSpan bytes, uint32_t before) { return crc32_by_tables(bytes, before); }

#endif

}  // namespace tailrace::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "kernels/call.h"

namespace tailrace::kernels {

uint32_t crc32(ByteSpan bytes, uint32_t before) { return TAILRACE_CALL(crc32, bytes, before); }

}  // namespace tailrace::kernels
#endif
