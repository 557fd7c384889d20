#include "compress/numbers.h"

#include "base/sampling.h"
#include "compress/booleans.h"
#include "compress/number_profile.h"
#include "kernels/gather.h"
#include "kernels/integers.h"

namespace tailrace {
namespace {

struct NumberScheme {
  Scheme scheme;
  std::optional<Candidate> (*consider)(const NumberProfile&, Cascade);
};

constexpr NumberScheme kValueSchemes[] = {
    {Scheme::kSequence, consider_sequence},
    {Scheme::kPacking, consider_packing},
    {Scheme::kAlp, consider_alp},
    {Scheme::kAlpRd, consider_alp_rd},
};

/// Those that are quickest to judge come first, since a low cost to beat spares the others their work.
constexpr NumberScheme kRepeatSchemes[] = {
    {Scheme::kRunEnd, consider_run_end},
    {Scheme::kSparse, consider_sparse},
    {Scheme::kRle, consider_rle},
    {Scheme::kDictionary, consider_dictionary},
};

/// Pco decodes several times slower than the other schemes, so it has to be this much smaller.
constexpr double kPcoLeastGain = 1.03;

/// Below this, Pco's own metadata takes what it could save.
constexpr uint64_t kPcoLeastBytes = 256;

StoredNode store_plain(const Numbers& numbers, Cascade cascade) {
  return store_primitive(numbers.values, numbers.width(), compress_validity(numbers.valid, cascade));
}

std::vector<uint64_t> draw_sample(const Numbers& numbers) {
  const uint64_t size = numbers.size();
  std::vector<uint64_t> sample(std::min(size, NumberProfile::kSampleSize));
  visit_integer(is_float(numbers.type) ? unsigned_type(numbers.width()) : numbers.type, [&]<class T>() {
    const T* values = numbers.values.as<T>().data();
    const uint64_t count = sample.size();
    for (uint64_t i = 0; i < count; ++i) sample[i] = static_cast<uint64_t>(values[sample_position(i, count, size)]);
  });
  return sample;
}

/// The best of the schemes that decode at about the speed of memory.
StoredNode store_lightly(const Numbers& numbers, kernels::Extremes extremes, Cascade cascade) {
  NumberProfile profile{numbers, numbers.size(), extremes.min, extremes.max, draw_sample(numbers)};
  Candidate best{8.0 * numbers.values.size(), [&] { return store_plain(numbers, cascade); }};
  const auto consider = [&](std::span<const NumberScheme> schemes) {
    for (const NumberScheme& scheme : schemes) {
      if (!cascade.allows(scheme.scheme)) continue;
      profile.cost_to_beat = best.cost;
      std::optional<Candidate> candidate = scheme.consider(profile, cascade);
      if (candidate && candidate->cost < best.cost) best = std::move(*candidate);
    }
  };
  consider(kValueSchemes);
  profile.value_bits = best.cost / profile.size;
  consider(kRepeatSchemes);
  return best.store();
}

Buffer valid_values(const Numbers& numbers) {
  return numbers.valid ? numbers.take(positions_of(numbers.valid)).values : numbers.values;
}

/// The first chunk that comes here is compressed both ways, and the later ones in the way that won.
StoredNode store_compactly(const Numbers& numbers, kernels::Extremes extremes, Cascade cascade) {
  Choices& choices = cascade.choices();
  if (choices.tried_pco && !choices.pco) return store_lightly(numbers, extremes, cascade);

  const Buffer values = valid_values(numbers);
  StoredValidity validity = compress_validity(numbers.valid, cascade);
  if (!choices.tried_pco) {
    StoredNode light = store_lightly(numbers, extremes, cascade);
    const uint64_t light_bytes = stored_bytes(light);
    if (light_bytes < kPcoLeastBytes) return light;
    choices.tried_pco = true;
    const pco::Plan plan = pco::choose_plan(values.span(), numbers.type);
    const uint64_t other_bytes = kNodeBytes + (validity ? stored_bytes(*validity) : 0);
    if (kPcoLeastGain * plan.estimated_bytes + other_bytes >= light_bytes) return light;
    choices.pco = plan;
  }
  return store_pco(pco::compress(values.span(), numbers.type, *choices.pco), std::move(validity));
}

StoredNode compress_within(const Numbers& numbers, kernels::Extremes extremes, Cascade cascade) {
  if (extremes.min == extremes.max && !numbers.valid) return store_constant(numbers.scalar(0));
  if (numbers.values.size() <= 2 * kNodeBytes) return store_plain(numbers, cascade);
  if (cascade.allows(Scheme::kPco) && numbers.width() > 1) return store_compactly(numbers, extremes, cascade);
  return store_lightly(numbers, extremes, cascade);
}

kernels::Extremes extremes_of(const Numbers& numbers) {
  return kernels::find_extremes(numbers.values.data(), numbers.size(), numbers.width(),
                                is_signed_integer(numbers.type));
}

}  // namespace

uint64_t Numbers::at(uint64_t row) const {
  return visit_integer(is_float(type) ? unsigned_type(width()) : type,
                       [&]<class T>() { return static_cast<uint64_t>(values.as<T>()[row]); });
}

std::string Numbers::scalar(uint64_t row) const { return serialize_scalar(column(), row, {.type = number_type(type)}); }

Numbers Numbers::take(std::span<const uint32_t> rows) const {
  Vector<std::byte> taken(rows.size() * width());
  kernels::gather(values.data(), size(), width(), rows, 0, taken.data());
  return {type, taken.finish()};
}

StoredNode compress_numbers(const Numbers& numbers, Cascade cascade) {
  if (numbers.values.empty()) return store_plain(numbers, cascade);
  return compress_within(numbers, extremes_of(numbers), cascade);
}

StoredIntegers compress_narrowed(const Numbers& integers, Cascade cascade, uint64_t must_hold) {
  if (integers.values.empty()) return {integers.type, store_plain(integers, cascade)};
  const bool is_signed = is_signed_integer(integers.type);
  const kernels::Extremes extremes = extremes_of(integers);
  const auto bits_of = [&](uint64_t value) {
    return is_signed ? std::bit_width(zigzag_encode(static_cast<int64_t>(value))) : std::bit_width(value);
  };
  const unsigned bits = std::max({bits_of(extremes.min), bits_of(extremes.max), bits_of(must_hold)});
  // Pco takes no single bytes.
  const unsigned least_width = cascade.allows(Scheme::kPco) && integers.size() > kPcoLeastBytes ? 2 : 1;
  const unsigned width = std::max(std::bit_ceil((bits + 7) / 8), least_width);

  Numbers narrow{is_signed ? signed_type(width) : unsigned_type(width), integers.values, integers.valid};
  if (width != integers.width()) {
    Vector<std::byte> resized(integers.size() * width);
    kernels::resize_integers(integers.values.data(), integers.width(), is_signed, integers.size(), resized.data(),
                             width);
    narrow.values = resized.finish();
  }
  return {narrow.type, compress_within(narrow, extremes, cascade)};
}

std::optional<StoredPatches> compress_patches(const Numbers& values, BitView exceptions, Cascade cascade) {
  Vector<uint32_t> positions = positions_of(exceptions);
  if (positions.empty()) return std::nullopt;
  const Numbers patched = values.take(positions);
  const Cascade below = cascade.below(Scheme::kPatches, 0);
  return StoredPatches{patched.size(), compress_indices(std::move(positions), below.only({})),
                       compress_numbers(patched, below.only({Scheme::kPacking}))};
}

Vector<uint32_t> positions_of(BitView bits) {
  Vector<uint32_t> positions(bits.count_set());
  kernels::list_set_bits(Bitmap(bits).finish().as<uint64_t>(), positions.data());
  return positions;
}

StoredIntegers compress_run_ends(Vector<uint32_t> last_rows, Cascade cascade) {
  kernels::add_constant(last_rows.data(), last_rows.size(), sizeof(uint32_t), 1);
  return compress_indices(std::move(last_rows), cascade.below(Scheme::kRunEnd, 0).only(kPositionSchemes));
}

}  // namespace tailrace
