#include "kernels/wide_decimals.h"

#include <algorithm>
#include <array>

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
  WideBlock(const void* values, size_t count, bool is_signed)
      : values_(static_cast<const uint64_t*>(values)), count_(count), sign_mask_(is_signed ? UINT64_MAX : 0) {
    take_magnitudes();
    for (size_t i = 0; i < count; i += kLanes) find_digits(i);
  }

  HWY_INLINE char* print(size_t index, size_t scale, size_t least_fraction, char* out, Cell& cell) const {
    const char* start = out;
    const char* fraction = digits_[index] + kDigits - scale;
    const size_t whole_size = std::max<size_t>(digit_counts_[index], scale + 1) - scale;
    size_t fraction_size = scale;
    while (fraction_size > least_fraction && fraction[fraction_size - 1] == '0') --fraction_size;

    // Copies of a fixed size leave nothing to mispredict.
    *out = '-';
    out += sign_of(index) & 1;
    std::memcpy(out, fraction - whole_size, kDigits);
    out += whole_size;
    *out = '.';
    std::memcpy(out + 1, fraction, kDigits);
    out += fraction_size + (fraction_size != 0);
    cell = {start, static_cast<size_t>(out - start)};
    return out;
  }

 private:
  static constexpr size_t kPieces = 4 * kValueWords;
  static constexpr size_t kDigits = WideDecimals{8 * kValueWords}.digits();
  static constexpr size_t kGroups = kDigits / 8;

  /// All ones if the value is negative.
  uint64_t sign_of(size_t index) const { return sign_mask_ & (0 - (values_[(index + 1) * kValueWords - 1] >> 63)); }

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
  uint64_t sign_mask_;
  uint64_t magnitudes_[kValueWords][kWideDecimalBlock];
  uint64_t digit_counts_[kWideDecimalBlock];
  char digits_[kWideDecimalBlock + 1][kDigits];  // With leading zeros. The spare row is for the last one's copies.
};

template <size_t kValueWords>
char* print_at_one_scale(const void* values, size_t count, WideDecimals format, char* out, Cell* cells) {
  const WideBlock<kValueWords> block(values, count, format.is_signed);
  for (size_t i = 0; i < count; ++i) out = block.print(i, format.scale, format.least_fraction, out, cells[i]);
  return out;
}

char* print_with_scales(std::span<const int64_t> values, const uint8_t* scales, char* out, Cell* cells) {
  const WideBlock<1> block(values.data(), values.size(), true);
  for (size_t i = 0; i < values.size(); ++i) out = block.print(i, scales[i], scales[i], out, cells[i]);
  return out;
}

}  // namespace tailrace::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "kernels/call.h"

namespace tailrace::kernels {

char* print_wide_decimals(const void* values, size_t count, WideDecimals format, char* out, Cell* cells) {
  if (format.width == 8) return TAILRACE_CALL(print_at_one_scale<1>, values, count, format, out, cells);
  if (format.width == 16) return TAILRACE_CALL(print_at_one_scale<2>, values, count, format, out, cells);
  return TAILRACE_CALL(print_at_one_scale<4>, values, count, format, out, cells);
}

char* print_with_scales(std::span<const int64_t> values, const uint8_t* scales, char* out, Cell* cells) {
  return TAILRACE_CALL(print_with_scales, values, scales, out, cells);
}

}  // namespace tailrace::kernels
#endif
