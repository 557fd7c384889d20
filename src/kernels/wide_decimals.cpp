#include "kernels/wide_decimals.h"

#include <algorithm>
#include <array>

#include "base/numbers.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/wide_decimals.cpp"
#include <hwy/foreach_target.h>  // Includes this file again for each target.
#include <hwy/highway.h>

#include "kernels/digits-inl.h"

// The base is changed without long division. A value is the sum of its 16-bit pieces, each times a power of two; those
// powers are known in groups of eight digits; and so each group of the value is a sum of products, which doubles hold
// exactly, plus a carry. A lane does this for one value.
HWY_BEFORE_NAMESPACE();
namespace tailrace::kernels::HWY_NAMESPACE {
using namespace digits;

/// The groups of 2^(16 * piece), least significant first.
constexpr auto kPieceWeights = [] {
  std::array<std::array<double, 10>, 16> weights{{{1}}};
  for (size_t piece = 1; piece < weights.size(); ++piece) {
    uint64_t carry = 0;
    for (size_t group = 0; group < weights[piece].size(); ++group, carry /= 100'000'000) {
      carry += static_cast<uint64_t>(weights[piece - 1][group]) << 16;
      weights[piece][group] = static_cast<double>(carry % 100'000'000);
    }
  }
  return weights;
}();

/// Values of `kValueWords` words on their way to text.
template <size_t kValueWords>
class WideBlock {
 public:
  WideBlock(const uint64_t* values, size_t count) : values_(values), count_(count) {
    take_magnitudes();
    for (size_t i = 0; i < count; i += kLanes) find_digits(i);
  }

  char* print(WideDecimals format, char* out, Cell* cells) const {
    for (size_t i = 0; i < count_; ++i) {
      const char* start = out;
      const char* fraction = digits_[i] + kDigits - format.scale;
      const size_t whole_size = std::max<size_t>(digit_counts_[i], format.scale + 1) - format.scale;
      size_t fraction_size = format.scale;
      while (fraction_size > format.least_fraction && fraction[fraction_size - 1] == '0') --fraction_size;

      // Copies of a fixed size leave nothing to mispredict.
      *out = '-';
      out += sign_of(i) & 1;
      std::memcpy(out, fraction - whole_size, kDigits);
      out += whole_size;
      *out = '.';
      std::memcpy(out + 1, fraction, kDigits);
      out += fraction_size + (fraction_size != 0);
      cells[i] = {start, static_cast<size_t>(out - start)};
    }
    return out;
  }

 private:
  static constexpr size_t kPieces = 4 * kValueWords;
  static constexpr size_t kDigits = WideDecimals{8 * kValueWords}.digits();
  static constexpr size_t kGroups = kDigits / 8;

  /// All ones if the value is negative.
  uint64_t sign_of(size_t index) const { return 0 - (values_[(index + 1) * kValueWords - 1] >> 63); }

  void take_magnitudes() {
    for (auto& word : magnitudes_) std::fill(word + count_, word + round_up(count_, kLanes), 0);
    for (size_t i = 0, count = count_; i < count; ++i) {
      const uint64_t sign = sign_of(i);
      uint64_t carry = sign & 1;
      HWY_UNROLL(4)
      for (size_t word = 0; word < kValueWords; ++word) {
        const uint64_t bits = (values_[i * kValueWords + word] ^ sign) + carry;
        magnitudes_[word][i] = bits;
        carry &= bits == 0;
      }
    }
  }

  void find_digits(size_t first) {
    Doubles pieces[kPieces];
    HWY_UNROLL(16)
    for (size_t piece = 0; piece < kPieces; ++piece) {
      const Words bits = hn::ShiftRightSame(hn::LoadU(kWords, &magnitudes_[piece / 4][first]), 16 * (piece % 4));
      pieces[piece] =
          hn::BitCast(kDoubles, (bits & words(0xffff)) | hn::BitCast(kWords, doubles(0x1p52))) - doubles(0x1p52);
    }

    uint64_t text[kGroups][kLanes];
    Words digit_count = words(0);
    Doubles carry = doubles(0);
    HWY_UNROLL(10)
    for (size_t group = 0; group < kGroups; ++group) {
      Doubles sum = doubles(0);
      HWY_UNROLL(16)
      for (size_t piece = 0; piece < kPieces; ++piece) {
        const double weight = kPieceWeights[piece][group];
        if (weight != 0) sum = hn::MulAdd(pieces[piece], doubles(weight), sum);
      }
      sum = sum + carry;
      carry = take_multiples(sum, 1e8);
      const Words group_digits = digits_of(low_half_of(sum));
      const Words up_to_here = words(8 * group + 8) - count_ones(leading_zeros(group_digits));
      digit_count = hn::IfThenElse(group_digits == words(0), digit_count, up_to_here);
      hn::StoreU(group_digits | each_byte('0'), kWords, text[kGroups - 1 - group]);
    }

    hn::StoreU(digit_count, kWords, &digit_counts_[first]);
    for (size_t lane = 0; lane < kLanes; ++lane) {
      HWY_UNROLL(10)
      for (size_t group = 0; group < kGroups; ++group) store(&digits_[first + lane][8 * group], text[group][lane]);
    }
  }

  const uint64_t* values_;
  size_t count_;
  uint64_t magnitudes_[kValueWords][kWideDecimalBlock];
  uint64_t digit_counts_[kWideDecimalBlock];
  char digits_[kWideDecimalBlock + 1][kDigits];  // With leading zeros. The spare row is for the last one's copies.
};

char* print_wide_decimals(const void* values, size_t count, WideDecimals format, char* out, Cell* cells) {
  const auto* value_words = static_cast<const uint64_t*>(values);
  if (format.width == 16) return WideBlock<2>(value_words, count).print(format, out, cells);
  return WideBlock<4>(value_words, count).print(format, out, cells);
}

}  // namespace tailrace::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "kernels/call.h"

namespace tailrace::kernels {

char* print_wide_decimals(const void* values, size_t count, WideDecimals format, char* out, Cell* cells) {
  return TAILRACE_CALL(print_wide_decimals, values, count, format, out, cells);
}

}  // namespace tailrace::kernels
#endif
