// Floats that were once decimals become integers (ALP). Others share their high bits through a dictionary (ALP-RD).

#include <algorithm>
#include <limits>

#include "compress/gaps.h"
#include "compress/number_profile.h"
#include "kernels/floats.h"

namespace tailrace {
namespace {

/// The charges for decoding, in bits: of each row, and of each exception.
constexpr double kAlpCharge = 0.2;
constexpr double kAlpRdCharge = 1;
constexpr double kExceptionCharge = 24;

/// The position of an exception, within a chunk.
constexpr unsigned kExceptionPositionBits = 16;

constexpr unsigned kMostLeftBits = 16;
constexpr size_t kMostLeftEntries = 8;

bool suits_alp(NumberType type) { return type == NumberType::kF32 || type == NumberType::kF64; }

struct AlpPlan {
  unsigned exponent = 0;
  unsigned factor = 0;
  double row_bits = std::numeric_limits<double>::infinity();
};

struct AlpIntegers {
  Vector<std::byte> values;
  Bitmap exact;
};

AlpIntegers encode_alp(const Numbers& floats, const AlpPlan& plan) {
  AlpIntegers integers{Vector<std::byte>(floats.values.size()), Bitmap::uninitialized(floats.size())};
  kernels::encode_alp(floats.values.data(), floats.size(), floats.width(), plan.exponent, plan.factor,
                      integers.values.data(), integers.exact.words());
  return integers;
}

/// At most `count` values of the profile's sample.
Numbers thin_sample(const NumberProfile& profile, size_t count) {
  const unsigned width = profile.numbers.width();
  count = std::min(count, profile.sample.size());
  Vector<std::byte> values(count * width);
  for (size_t i = 0; i < count; ++i) {
    std::memcpy(&values[i * width], &profile.sample[i * profile.sample.size() / count], width);
  }
  return {profile.numbers.type, values.finish()};
}

/// Fills in the plan's cost on a sample, and returns the number of exceptions.
uint64_t judge_alp(const Numbers& sample, AlpPlan& plan) {
  AlpIntegers encoded = encode_alp(sample, plan);
  const Numbers integers{signed_type(sample.width()), encoded.values.finish()};
  int64_t min = INT64_MAX;
  int64_t max = INT64_MIN;
  uint64_t exceptions = sample.size();
  encoded.exact.view().for_each(true, [&](uint64_t row) {
    const auto value = static_cast<int64_t>(integers.at(row));
    min = std::min(min, value);
    max = std::max(max, value);
    --exceptions;
  });
  const unsigned range_bits = min > max ? 0 : std::bit_width(static_cast<uint64_t>(max) - static_cast<uint64_t>(min));
  const double exception_bits = 8 * sample.width() + kExceptionPositionBits + kExceptionCharge;
  plan.row_bits = range_bits + exception_bits * exceptions / sample.size() + kAlpCharge;
  return exceptions;
}

/// The digits after the point, `exponent - factor`, settle the size. Among the pairs that keep as many, rounding
/// differs, and so do the exceptions.
AlpPlan plan_alp(const NumberProfile& profile) {
  const unsigned most_exponent = kernels::max_alp_exponent(profile.numbers.width());
  const Numbers few = thin_sample(profile, 32);
  AlpPlan rough;
  for (unsigned digits = 0, exceptions = 1; digits <= most_exponent && exceptions != 0; ++digits) {
    for (unsigned factor = 0; digits + factor <= most_exponent && exceptions != 0; ++factor) {
      AlpPlan plan{digits + factor, factor};
      exceptions = judge_alp(few, plan);
      if (plan.row_bits < rough.row_bits) rough = plan;
    }
  }
  if (rough.row_bits > 8 * profile.numbers.width()) return rough;

  // So few values may have missed that some have another digit.
  const Numbers many = thin_sample(profile, 256);
  const unsigned least_digits = rough.exponent - rough.factor;
  AlpPlan best;
  for (unsigned digits = least_digits; digits <= least_digits + 2; ++digits) {
    for (unsigned exponent = most_exponent + 1; exponent-- > digits;) {
      AlpPlan plan{exponent, exponent - digits};
      const uint64_t exceptions = judge_alp(many, plan);
      if (plan.row_bits < best.row_bits) best = plan;
      if (exceptions == 0) return best;
    }
  }
  return best;
}

StoredNode store_as_alp(const Numbers& floats, const AlpPlan& plan, Cascade cascade) {
  auto [values, exact] = encode_alp(floats, plan);
  fill_gaps(values.data(), floats.width(), exact.view());
  Bitmap exceptions = std::move(exact);
  exceptions.invert();
  if (floats.valid) exceptions.and_with(floats.valid);
  const Numbers integers{signed_type(floats.width()), values.finish(), floats.valid};
  return store_alp(plan.exponent, plan.factor, compress_numbers(integers, cascade.below(Scheme::kAlp, 0)),
                   compress_patches(floats, exceptions.view(), cascade));
}

struct AlpRdPlan {
  unsigned right_bits = 0;
  std::vector<uint16_t> lefts;
  double row_bits = 0;
};

/// `tops` are the highest kMostLeftBits bits of the sample, sorted.
AlpRdPlan plan_cut(std::span<const uint16_t> tops, unsigned left_bits, unsigned type_bits) {
  std::vector<std::pair<uint32_t, uint16_t>> counts;
  for (const uint16_t top : tops) {
    const uint16_t left = top >> (kMostLeftBits - left_bits);
    if (counts.empty() || counts.back().second != left) counts.emplace_back(0, left);
    ++counts.back().first;
  }
  const size_t entries = std::min(counts.size(), kMostLeftEntries);
  std::ranges::partial_sort(counts, counts.begin() + entries, std::greater());

  AlpRdPlan plan{.right_bits = type_bits - left_bits};
  uint64_t exceptions = tops.size();
  for (size_t entry = 0; entry < entries; ++entry) {
    plan.lefts.push_back(counts[entry].second);
    exceptions -= counts[entry].first;
  }
  const double exception_bits = kExceptionPositionBits + kMostLeftBits + kExceptionCharge;
  plan.row_bits =
      plan.right_bits + std::bit_width(entries - 1) + exception_bits * exceptions / tops.size() + kAlpRdCharge;
  return plan;
}

StoredNode store_as_alp_rd(const Numbers& floats, const AlpRdPlan& plan, Cascade cascade) {
  constexpr uint8_t kNoCode = kMostLeftEntries;
  Vector<uint8_t> code_of(size_t{1} << (8 * floats.width() - plan.right_bits), kNoCode);
  for (size_t code = 0; code < plan.lefts.size(); ++code) code_of[plan.lefts[code]] = code;

  Vector<uint16_t> lefts(floats.size());
  Vector<uint16_t> codes(floats.size());
  Bitmap exceptions(floats.size(), false);
  const Buffer rights = visit_unsigned(floats.width(), [&]<class U>() {
    const std::span<const U> values = floats.values.as<U>();
    const unsigned right_bits = plan.right_bits;
    Vector<U> low(values.size());
    for (size_t row = 0; row < values.size(); ++row) {
      lefts[row] = values[row] >> right_bits;
      low[row] = values[row] & low_bits(right_bits);
    }
    return low.finish();
  });
  for (size_t row = 0; row < codes.size(); ++row) {
    const uint8_t code = code_of[lefts[row]];
    codes[row] = code % kNoCode;
    if (code == kNoCode) exceptions.set(row, true);
  }
  if (floats.valid) exceptions.and_with(floats.valid);

  const auto packed = [&](const Numbers& part, uint32_t index) {
    return compress_numbers(part, cascade.below(Scheme::kAlpRd, index).only({Scheme::kPacking}));
  };
  return store_alp_rd(plan.right_bits, plan.lefts, packed({NumberType::kU16, codes.finish(), floats.valid}, 0),
                      packed({unsigned_type(floats.width()), rights}, 1),
                      compress_patches({NumberType::kU16, lefts.finish()}, exceptions.view(), cascade));
}

}  // namespace

std::optional<Candidate> consider_alp(const NumberProfile& profile, Cascade cascade) {
  if (!suits_alp(profile.numbers.type)) return std::nullopt;
  const AlpPlan plan = plan_alp(profile);
  // Exceptions alone cost more than plain floats, so a plan that wins has some value that it stores exactly.
  return Candidate{plan.row_bits * round_up(profile.size, kBlockRows) + 2 * kNodeBits,
                   [&profile, plan, cascade] { return store_as_alp(profile.numbers, plan, cascade); }};
}

std::optional<Candidate> consider_alp_rd(const NumberProfile& profile, Cascade cascade) {
  const unsigned type_bits = 8 * profile.numbers.width();
  const double padded_rows = round_up(profile.size, kBlockRows);
  if (!suits_alp(profile.numbers.type) || (type_bits - kMostLeftBits) * padded_rows >= profile.cost_to_beat) {
    return std::nullopt;
  }
  std::vector<uint16_t> tops;
  tops.reserve(profile.sample.size());
  for (const uint64_t bits : profile.sample) tops.push_back(bits >> (type_bits - kMostLeftBits));
  std::ranges::sort(tops);

  AlpRdPlan best = plan_cut(tops, 1, type_bits);
  for (unsigned left_bits = 2; left_bits <= kMostLeftBits; ++left_bits) {
    AlpRdPlan plan = plan_cut(tops, left_bits, type_bits);
    if (plan.row_bits < best.row_bits) best = std::move(plan);
  }
  return Candidate{best.row_bits * padded_rows + 2 * kNodeBits,
                   [&profile, best, cascade] { return store_as_alp_rd(profile.numbers, best, cascade); }};
}

}  // namespace tailrace
