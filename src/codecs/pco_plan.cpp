// Chooses a mode and a delta by estimating the bins of each on a sample.
#include <algorithm>
#include <optional>

#include "base/sampling.h"
#include "codecs/pco_bins.h"
#include "codecs/pco_deltas.h"
#include "codecs/pco_encoder.h"
#include "codecs/pco_modes.h"

namespace tailrace::pco {
namespace {

constexpr size_t kMinStretches = 128;
constexpr size_t kMaxStretches = 2048;

/// A stretch of consecutive values gives one residual for each order of delta, the highest being 7.
constexpr size_t kStretchValues = 8;

/// A mode or an order makes decoding slower, and so has to make the output this much smaller.
constexpr double kLeastGain = 1.02;

/// Lookbacks take twice the time to decode, and more than that to find. They are tried on one run of values.
constexpr double kLeastLookbackGain = 1.15;
constexpr size_t kLookbackRunValues = 4096;
constexpr size_t kLookbackSampleValues = 512;

/// A page's tANS states, and what the container spends on listing it.
constexpr uint64_t kPageOverheadBytes = 20;

struct Estimate {
  Plan plan;
  double primary_bits = 0;  ///< With the lookbacks.
  double secondary_bits = 0;

  double bits() const { return primary_bits + secondary_bits; }
};

class Planner {
 public:
  /// Samples short stretches from all over the values. Longer and fewer ones would make sorted values look clustered.
  Planner(ByteSpan values, NumberType type)
      : values_(values),
        type_(type),
        width_(width_of(type)),
        value_count_(values.size() / width_),
        page_count_(ceil_div(value_count_, kPageValues)),
        length_(std::min(kStretchValues, value_count_)),
        count_(std::min(std::clamp(value_count_ / 32, kMinStretches, kMaxStretches), value_count_ - length_ + 1)),
        columns_(length_ * count_ * width_) {
    visit_unsigned(width_, [&]<class U>() {
      const auto* from = reinterpret_cast<const U*>(values.data());
      auto* to = reinterpret_cast<U*>(columns_.data());
      for (size_t stretch = 0; stretch < count_; ++stretch) {
        const U* first = from + sample_position(stretch, count_, value_count_ - length_ + 1);
        for (size_t i = 0; i < length_; ++i) to[i * count_ + stretch] = first[i];
      }
    });
  }

  Plan choose() const {
    std::optional<Estimate> best;
    for (const Plan& mode : suggest_modes(column(0), type_)) {
      const Estimate estimate = with_best_order(mode);
      if (!best || kLeastGain * estimate.bits() < best->bits()) best = estimate;
    }
    if (value_count_ >= kLookbackRunValues && best->primary_bits > value_count_) try_lookbacks(*best);
    best->plan.estimated_bytes = static_cast<uint64_t>(best->bits()) / 8 + (page_count_ + 1) * kPageOverheadBytes;
    return best->plan;
  }

 private:
  /// The value at `index` of every stretch.
  ByteSpan column(size_t index) const { return columns_.bytes().subspan(index * count_ * width_, count_ * width_); }

  /// Orders of a consecutive delta are tried for as long as each is better than the last.
  Estimate with_best_order(const Plan& mode) const {
    const unsigned bits = 8 * width_;
    Estimate best{mode};
    std::vector<Vector<uint64_t>> differences;  // Of each order so far, ending at the latest column.
    for (unsigned order = 0; order < length_; ++order) {
      Latents latents = split_numbers(column(order), type_, mode);
      if (order == 0 && has_secondary(mode.mode)) {
        best.secondary_bits = estimate_bits(latents.secondary, value_count_, bits);
      }
      Vector<uint64_t> latest = std::move(latents.primary);
      for (Vector<uint64_t>& earlier : differences) {
        for (size_t i = 0; i < count_; ++i) earlier[i] = latest[i] - earlier[i];
        std::swap(earlier, latest);
      }
      Vector<uint64_t> residuals(count_);
      for (size_t i = 0; i < count_; ++i) residuals[i] = order == 0 ? latest[i] : centred(latest[i], bits);
      differences.push_back(std::move(latest));

      const double primary_bits = estimate_bits(residuals, value_count_, bits) + 1.0 * page_count_ * order * bits;
      if (order > 0 && kLeastGain * primary_bits >= best.primary_bits) break;
      best.primary_bits = primary_bits;
      best.plan.delta = order == 0 ? Delta::kNone : Delta::kConsecutive;
      best.plan.order = order;
    }
    return best;
  }

  void try_lookbacks(Estimate& best) const {
    const unsigned bits = 8 * width_;
    const auto bits_like = [&](const Residuals& residuals, unsigned latent_bits) {
      Vector<uint64_t> sample = sample_latents(residuals.values, kLookbackSampleValues);
      return estimate_bits(sample, value_count_, latent_bits);
    };
    const size_t first = (value_count_ - kLookbackRunValues) / 2;
    Latents run = split_numbers(values_.subspan(first * width_, kLookbackRunValues * width_), type_, best.plan);
    const Lookbacks lookbacks = take_lookbacks(run.primary, bits);
    const double primary_bits = bits_like(lookbacks.distances, kIndexBits) + bits_like(lookbacks.differences, bits);
    const double to_beat = kLeastLookbackGain * (primary_bits + best.secondary_bits) - best.secondary_bits;
    // The run may be easier than the rest, so lookbacks must also win on the run itself.
    if (best.primary_bits <= to_beat) return;
    if (bits_like(take_differences(std::move(run.primary), bits, best.plan.order), bits) <= to_beat) return;
    best.primary_bits = primary_bits;
    best.plan.delta = Delta::kLookback;
    best.plan.order = 0;
  }

  ByteSpan values_;
  NumberType type_;
  unsigned width_;
  size_t value_count_;
  size_t page_count_;

  size_t length_;  // Of a stretch.
  size_t count_;   // Of stretches.
  Vector<std::byte> columns_;
};

}  // namespace

Plan choose_plan(ByteSpan values, NumberType type) { return values.empty() ? Plan() : Planner(values, type).choose(); }

}  // namespace tailrace::pco
