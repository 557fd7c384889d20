#include "codecs/pco_modes.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>

#include "base/sampling.h"
#include "codecs/pco_bins.h"
#include "kernels/float_order.h"

namespace tailrace::pco {
namespace {

/// Distinct values that a base is sought among.
constexpr size_t kProbeValues = 96;

/// A mode is worth a trial if this share of the values follows it.
constexpr double kLeastShare = 0.8;

template <class Float>
using BitsOf = std::conditional_t<sizeof(Float) == 4, uint32_t, uint64_t>;

template <class T>
std::span<const T> as_values(ByteSpan bytes) {
  return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
}

template <class U>
void order_numbers(std::span<const U> values, NumberType type, uint64_t* out) {
  if (is_float(type)) {
    std::ranges::transform(values, out, [](U bits) { return kernels::order_of_float(bits); });
  } else {
    std::ranges::transform(values, out, [flip = to_ordered(0, type)](U bits) { return bits ^ flip; });
  }
}

void split_integer_multiples(uint64_t base, Latents& latents) {
  for (size_t i = 0; i < latents.primary.size(); ++i) {
    const uint64_t value = latents.primary[i];
    latents.primary[i] = value / base;
    latents.secondary[i] = value % base;
  }
}

/// The secondary is the float's own low bits, which its order has inverted if it is negative.
void split_low_bits(unsigned count, NumberType type, Latents& latents) {
  const uint64_t least_positive = to_ordered(0, type);
  for (size_t i = 0; i < latents.primary.size(); ++i) {
    const uint64_t value = latents.primary[i];
    latents.primary[i] = value >> count;
    latents.secondary[i] = (value >= least_positive ? value : ~value) & low_bits(count);
  }
}

/// The nearest integer, or 0 for what is too large to be exact or is no number. So no NaN is ever multiplied, whose
/// bits would depend on the CPU.
template <class Float>
int64_t nearest_integer(double value) {
  constexpr auto kExact = static_cast<double>((uint64_t{1} << std::numeric_limits<Float>::digits) - 2);
  return std::abs(value) < kExact ? static_cast<int64_t>(value + std::copysign(0.5, value)) : 0;
}

/// The secondary is how many floats the value lies from its multiple, so any value is kept exactly.
template <class Float>
void split_float_multiples(std::span<const Float> values, uint64_t base_bits, Latents& latents) {
  using U = BitsOf<Float>;
  const auto base = std::bit_cast<Float>(static_cast<U>(base_bits));
  const double inverse = 1.0 / base;
  for (size_t i = 0; i < values.size(); ++i) {
    const int64_t multiple = nearest_integer<Float>(values[i] * inverse);
    const U product = kernels::order_of_float(std::bit_cast<U>(static_cast<Float>(multiple) * base));
    latents.secondary[i] = static_cast<U>(latents.primary[i] - product) ^ kernels::kSignBit<U>;
    latents.primary[i] = static_cast<U>(multiple - (multiple < 0)) ^ kernels::kSignBit<U>;  // -0.0 has a place too.
  }
}

/// The divisor that most triples of distinct, ascending values share in their differences, or 1. Unlike that of all the
/// values, it is not lost to an outlier.
uint64_t common_step(std::span<const uint64_t> values) {
  const size_t triples = values.size() / 3;
  if (triples == 0) return values.size() == 2 ? values[1] - values[0] : 1;
  std::vector<uint64_t> steps(triples);
  for (size_t i = 0; i < triples; ++i) {
    steps[i] = std::gcd(values[i + triples] - values[i], values[i + 2 * triples] - values[i]);
    // A neighbour breaks the pattern that evenly spaced values would give the triples.
    steps[i] = std::gcd(steps[i], values[i + 1] - values[i]);
  }
  uint64_t best = 1;
  for (const uint64_t step : steps) {
    if (step <= best) continue;
    const auto sharing = std::ranges::count_if(steps, [&](uint64_t other) { return other % step == 0; });
    if (sharing >= kLeastShare * triples) best = step;
  }
  return best;
}

/// Some of the distinct values, as ascending latents.
std::vector<uint64_t> probe_values(ByteSpan sample, NumberType type) {
  Vector<uint64_t> ordered = split_numbers(sample, type, {}).primary;
  sort_latents(ordered);
  const size_t distinct = std::unique(ordered.begin(), ordered.end()) - ordered.begin();
  std::vector<uint64_t> probes(std::min(distinct, kProbeValues));
  for (size_t i = 0; i < probes.size(); ++i) probes[i] = ordered[sample_position(i, probes.size(), distinct)];
  return probes;
}

/// The multiples, sorted and distinct, if most values are whole multiples of `base` but for their rounding.
template <class Float>
std::optional<std::vector<uint64_t>> whole_multiples(std::span<const double> values, double base) {
  constexpr double kRounding = 4 * std::numeric_limits<Float>::epsilon();
  std::vector<uint64_t> multiples;
  for (const double value : values) {
    const double quotient = value / base;
    const int64_t multiple = nearest_integer<Float>(quotient);
    // Rounding that reaches far towards the next multiple would let any value pass.
    if (std::abs(quotient - multiple) <= std::min(kRounding * quotient, 0.125)) multiples.push_back(multiple);
  }
  if (multiples.size() < kLeastShare * values.size()) return std::nullopt;
  multiples.erase(std::unique(multiples.begin(), multiples.end()), multiples.end());
  return multiples;
}

/// A decimal step, such as 0.01 or 2.5, of ascending positive values.
template <class Float>
std::optional<double> find_decimal_base(std::span<const double> values) {
  double scale = 1;
  for (int digits = 0; digits <= std::numeric_limits<double>::digits10 + 3; ++digits, scale *= 10) {
    if (const auto multiples = whole_multiples<Float>(values, 1 / scale)) {
      return std::gcd(common_step(*multiples), (*multiples)[multiples->size() / 2]) / scale;
    }
  }
  return std::nullopt;
}

/// Any other step, such as a third or a sensor's: the least gap between the values, made exact by a large one.
template <class Float>
std::optional<double> find_other_base(std::span<const double> values) {
  double gap = values[0];
  for (size_t i = 1; i < values.size(); ++i) gap = std::min(gap, values[i] - values[i - 1]);
  const double large = values[values.size() * 3 / 4];
  const int64_t multiple = nearest_integer<Float>(large / gap);
  if (multiple == 0 || !whole_multiples<Float>(values, large / multiple)) return std::nullopt;
  return large / multiple;
}

template <class Float>
void suggest_float_modes(std::span<const uint64_t> probes, NumberType type, std::vector<Plan>& plans) {
  using U = BitsOf<Float>;
  std::vector<double> magnitudes;
  std::vector<unsigned> trailing_zeros;
  for (const uint64_t probe : probes) {
    const auto bits = static_cast<U>(from_ordered(probe, type));
    if (!std::isnormal(std::bit_cast<Float>(bits))) continue;
    magnitudes.push_back(std::abs(std::bit_cast<Float>(bits)));
    trailing_zeros.push_back(std::min<unsigned>(std::countr_zero(bits), fraction_bits(type)));
  }
  if (magnitudes.empty()) return;
  std::ranges::sort(magnitudes);
  magnitudes.erase(std::unique(magnitudes.begin(), magnitudes.end()), magnitudes.end());

  std::optional<double> base = find_decimal_base<Float>(magnitudes);
  if (!base) base = find_other_base<Float>(magnitudes);
  if (base && std::isnormal(static_cast<Float>(*base))) {
    plans.push_back({Mode::kFloatMult, std::bit_cast<U>(static_cast<Float>(*base))});
  }

  // Floats that were widened from a narrower type.
  std::ranges::sort(trailing_zeros);
  const unsigned zeros = trailing_zeros[static_cast<size_t>((1 - kLeastShare) * trailing_zeros.size())];
  if (zeros > 1) plans.push_back({Mode::kFloatQuant, zeros});
}

}  // namespace

Latents split_numbers(ByteSpan values, NumberType type, const Plan& plan) {
  Latents latents;
  latents.primary.resize(values.size() / width_of(type));
  visit_unsigned(width_of(type), [&]<class U>() { order_numbers(as_values<U>(values), type, latents.primary.data()); });
  if (!has_secondary(plan.mode)) return latents;

  latents.secondary.resize(latents.primary.size());
  if (plan.mode == Mode::kIntMult) {
    split_integer_multiples(plan.parameter, latents);
  } else if (plan.mode == Mode::kFloatQuant) {
    split_low_bits(plan.parameter, type, latents);
  } else if (type == NumberType::kF32) {
    split_float_multiples(as_values<float>(values), plan.parameter, latents);
  } else {
    split_float_multiples(as_values<double>(values), plan.parameter, latents);
  }
  return latents;
}

std::vector<Plan> suggest_modes(ByteSpan sample, NumberType type) {
  std::vector<Plan> plans(1);
  const std::vector<uint64_t> probes = probe_values(sample, type);
  if (is_integer(type)) {
    if (const uint64_t step = common_step(probes); step > 1) plans.push_back({Mode::kIntMult, step});
  } else if (type == NumberType::kF32) {
    suggest_float_modes<float>(probes, type, plans);
  } else if (type == NumberType::kF64) {
    suggest_float_modes<double>(probes, type, plans);
  }
  return plans;
}

}  // namespace tailrace::pco
