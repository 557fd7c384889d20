// Integers as a sequence, or bit-packed after a frame of reference or zigzag has brought them near zero.

#include <array>

#include "compress/booleans.h"
#include "compress/number_profile.h"
#include "kernels/fastlanes.h"
#include "kernels/integers.h"

namespace tailrace {
namespace {

constexpr uint64_t kBlock = kernels::kPackedBlockValues;

/// The charges for decoding, in bits: of each patch, and of each row for a further pass over it.
constexpr double kPatchCharge = 24;
constexpr double kPassCharge = 0.05;

/// How values become the small unsigned residuals that are packed.
struct Frame {
  uint64_t base = 0;
  bool zigzag = false;

  /// Good in as many low bits as the type has.
  uint64_t residual(uint64_t value) const { return zigzag ? zigzag_encode(static_cast<int64_t>(value)) : value - base; }
};

struct Packing {
  Frame frame;
  unsigned bits = 0;
  bool has_patches = false;
  double cost = 0;
};

double cost_of_patches(const NumberProfile& profile, double count) {
  const double position_bits = profile.size <= 65'536 ? 16 : 32;
  return 2 * kNodeBits + count * (position_bits + kPatchCharge) + cost_of_some_values(profile, count);
}

/// The best width for the residuals of a frame.
Packing plan_packing(const NumberProfile& profile, Frame frame, bool allows_patches) {
  const unsigned type_bits = 8 * profile.numbers.width();
  const auto bits_of = [&](uint64_t value) -> unsigned {
    return std::bit_width(frame.residual(value) & low_bits(type_bits));
  };
  const unsigned all_bits = std::max(bits_of(profile.min), bits_of(profile.max));
  const double frame_cost = frame.zigzag || frame.base != 0 ? kNodeBits + kPassCharge * profile.size : 0;
  const double padded_rows = round_up(profile.size, kBlock);
  Packing best{frame, all_bits, false, frame_cost + all_bits * padded_rows};
  if (!allows_patches) return best;

  std::array<uint32_t, 65> histogram{};
  for (const uint64_t value : profile.sample) ++histogram[bits_of(value)];
  const double rows_per_sample = static_cast<double>(profile.size) / profile.sample.size();
  uint64_t too_wide = 0;
  for (unsigned bits = all_bits; bits-- > 0;) {
    too_wide += histogram[bits + 1];
    const double cost = frame_cost + bits * padded_rows + cost_of_patches(profile, too_wide * rows_per_sample);
    if (cost < best.cost) best = {frame, bits, true, cost};
  }
  return best;
}

Buffer residuals_of(const Numbers& numbers, Frame frame) {
  if (!frame.zigzag && frame.base == 0) return numbers.values;
  return visit_unsigned(numbers.width(), [&]<class U>() {
    const std::span<const U> values = numbers.values.as<U>();
    Vector<U> residuals(values.size());
    if (frame.zigzag) {
      const auto fold = [](U value) { return static_cast<U>(value << 1 ^ (0 - (value >> (8 * sizeof(U) - 1)))); };
      std::ranges::transform(values, residuals.begin(), fold);
    } else {
      const auto subtract = [base = static_cast<U>(frame.base)](U value) { return static_cast<U>(value - base); };
      std::ranges::transform(values, residuals.begin(), subtract);
    }
    return residuals.finish();
  });
}

Buffer pack(const Numbers& residuals, unsigned bits) {
  const unsigned width = residuals.width();
  const uint64_t whole_blocks = residuals.size() / kBlock;
  Vector<std::byte> packed(ceil_div(residuals.size(), kBlock) * kernels::packed_block_bytes(bits));
  if (bits == 0) return packed.finish();
  kernels::pack_blocks(residuals.values.data(), whole_blocks, width, bits, packed.data());
  if (const ByteSpan rest = residuals.values.span().subspan(whole_blocks * kBlock * width); !rest.empty()) {
    Vector<std::byte> padded(kBlock * width, std::byte{0});
    std::ranges::copy(rest, padded.begin());
    kernels::pack_blocks(padded.data(), 1, width, bits,
                         packed.data() + whole_blocks * kernels::packed_block_bytes(bits));
  }
  return packed.finish();
}

std::optional<StoredPatches> patches_beyond(const Numbers& residuals, unsigned bits, Cascade cascade) {
  Bitmap too_wide = Bitmap::uninitialized(residuals.size());
  kernels::mark_in_range(residuals.values.data(), residuals.size(), residuals.width(), 0, low_bits(bits),
                         too_wide.words());
  too_wide.invert();
  if (residuals.valid) too_wide.and_with(residuals.valid);
  return compress_patches(residuals, too_wide.view(), cascade);
}

StoredNode store_packed(const Numbers& numbers, const Packing& packing, Cascade cascade) {
  const Frame frame = packing.frame;
  const unsigned width = numbers.width();
  const Numbers residuals{frame.zigzag ? unsigned_type(width) : numbers.type, residuals_of(numbers, frame),
                          numbers.valid};
  StoredNode packed =
      store_bitpacked(pack(residuals, packing.bits), width, packing.bits,
                      packing.has_patches ? patches_beyond(residuals, packing.bits, cascade) : std::nullopt,
                      compress_validity(numbers.valid, cascade));
  if (frame.zigzag) return store_zigzag(std::move(packed));
  if (frame.base == 0) return packed;
  return store_frame_of_reference(serialize_integer(numbers.type, frame.base), std::move(packed));
}

}  // namespace

std::optional<Candidate> consider_packing(const NumberProfile& profile, Cascade cascade) {
  if (!is_integer(profile.numbers.type)) return std::nullopt;
  const bool is_signed = is_signed_integer(profile.numbers.type);
  const bool has_negatives = is_signed && static_cast<int64_t>(profile.min) < 0;
  const bool allows_patches = cascade.allows(Scheme::kPatches);

  Packing best = plan_packing(profile, {.zigzag = has_negatives}, allows_patches);
  // The reference implementation compares residuals in place of values, and its filters lose rows unless they are in
  // the same order. So the base is the least value, even if that is an outlier, and no residual may wrap.
  if (profile.min != 0 && profile.max - profile.min <= low_bits(8 * profile.numbers.width() - is_signed)) {
    const Packing framed = plan_packing(profile, {.base = profile.min}, allows_patches);
    if (framed.cost <= best.cost) best = framed;
  }
  return Candidate{best.cost, [&profile, best, cascade] { return store_packed(profile.numbers, best, cascade); }};
}

std::optional<Candidate> consider_sequence(const NumberProfile& profile, Cascade) {
  const Numbers& numbers = profile.numbers;
  if (!is_integer(numbers.type) || numbers.valid) return std::nullopt;

  // Readers compute `first + row * step` in the values' own type, so the product has to fit it too.
  const bool is_signed = is_signed_integer(numbers.type);
  const uint64_t span = profile.max - profile.min;
  const uint64_t first = numbers.at(0);
  const bool ascends = first == profile.min;
  if (span % (profile.size - 1) != 0 || span > low_bits(8 * numbers.width() - is_signed)) return std::nullopt;
  if (!ascends && !(is_signed && first == profile.max)) return std::nullopt;

  const uint64_t distance = span / (profile.size - 1);
  const uint64_t step = ascends ? distance : 0 - distance;
  const bool is_sequence = visit_unsigned(numbers.width(), [&]<class U>() {
    U expected = static_cast<U>(first);
    U difference = 0;
    for (const U value : numbers.values.as<U>()) {
      difference |= value ^ expected;
      expected += static_cast<U>(step);
    }
    return difference == 0;
  });
  if (!is_sequence) return std::nullopt;
  return Candidate{
      0, [&numbers, step] { return store_sequence(numbers.scalar(0), serialize_integer(numbers.type, step)); }};
}

}  // namespace tailrace
