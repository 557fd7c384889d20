// Chooses a mode and a delta by estimating the bins of each on a sample.
#include <algorithm>

#include "codecs/pco_bins.h"
#include "codecs/pco_encoder.h"
#include "codecs/pco_modes.h"

namespace tailrace::pco {
namespace {

constexpr size_t kMinWindows = 128;
constexpr size_t kMaxWindows = 2048;

/// A window of consecutive values gives one residual for each order of delta, the highest being 7.
constexpr size_t kWindowValues = 8;

/// A mode or an order makes decoding slower, and so has to make the output this much smaller.
constexpr double kLeastGain = 1.02;

/// Short windows from all over the values. Longer and fewer ones would make sorted values look clustered.
class Windows {
 public:
  Windows(ByteSpan values, NumberType type)
      : type_(type),
        value_count_(values.size() / width_of(type)),
        length_(std::min(kWindowValues, value_count_)),
        count_(std::min(std::clamp(value_count_ / 32, kMinWindows, kMaxWindows), value_count_ - length_ + 1)),
        columns_(length_ * count_ * width_of(type)) {
    visit_unsigned(width_of(type), [&]<class U>() {
      const auto* from = reinterpret_cast<const U*>(values.data());
      auto* to = reinterpret_cast<U*>(columns_.data());
      for (size_t window = 0; window < count_; ++window) {
        const U* first = from + sample_position(window, count_, value_count_ - length_ + 1);
        for (size_t i = 0; i < length_; ++i) to[i * count_ + window] = first[i];
      }
    });
  }

  /// The value at `index` of every window.
  ByteSpan column(size_t index) const {
    return columns_.bytes().subspan(index * count_ * width_of(type_), count_ * width_of(type_));
  }

  /// The mode with its best order of delta. Orders are tried for as long as each is better than the last.
  Plan complete(Plan plan) const {
    const unsigned bits = 8 * width_of(type_);
    const size_t pages = ceil_div(value_count_, kPageValues);
    double secondary_bits = 0;
    double primary_bits = 0;

    // differences[k] is the difference of order k that ends at the latest column.
    std::vector<Vector<uint64_t>> differences;
    for (unsigned order = 0; order < length_; ++order) {
      Latents latents = split_numbers(column(order), type_, plan);
      if (order == 0 && has_secondary(plan.mode)) secondary_bits = estimate_bits(latents.secondary, value_count_, bits);
      Vector<uint64_t> latest = std::move(latents.primary);
      for (Vector<uint64_t>& earlier : differences) {
        for (size_t i = 0; i < count_; ++i) earlier[i] = latest[i] - earlier[i];
        std::swap(earlier, latest);
      }

      const uint64_t centre = order == 0 ? 0 : uint64_t{1} << (bits - 1);
      Vector<uint64_t> residuals(count_);
      for (size_t i = 0; i < count_; ++i) residuals[i] = (latest[i] + centre) & low_bits(bits);
      differences.push_back(std::move(latest));

      const double estimate = estimate_bits(residuals, value_count_, bits) + 1.0 * pages * order * bits;
      if (order > 0 && kLeastGain * estimate >= primary_bits) break;
      primary_bits = estimate;
      plan.order = order;
    }
    plan.delta = plan.order == 0 ? Delta::kNone : Delta::kConsecutive;
    plan.estimated_bytes = static_cast<uint64_t>(primary_bits + secondary_bits) / 8 + (pages + 1) * kPageOverheadBytes;
    return plan;
  }

 private:
  /// Its tANS states, and what the container spends on listing it.
  static constexpr uint64_t kPageOverheadBytes = 20;

  NumberType type_;
  size_t value_count_;
  size_t length_;
  size_t count_;
  Vector<std::byte> columns_;
};

}  // namespace

Plan choose_plan(ByteSpan values, NumberType type) {
  if (values.empty()) return {};
  const Windows windows(values, type);
  Plan best{.estimated_bytes = UINT64_MAX};
  for (const Plan& suggested : suggest_modes(windows.column(0), type)) {
    const Plan plan = windows.complete(suggested);
    if (kLeastGain * plan.estimated_bytes < best.estimated_bytes) best = plan;
  }
  return best;
}

}  // namespace tailrace::pco
