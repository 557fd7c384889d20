#include "codecs/pco_bins.h"

#include <algorithm>
#include <limits>

#include "base/radix_sort.h"
#include "base/sampling.h"
#include "kernels/integers.h"

namespace tailrace::pco {
namespace {

constexpr size_t kSampleValues = 4096;
constexpr size_t kMaxQuantiles = 256;

/// Merging takes time in the square of the cells, and a cell of fewer sampled values than this is mostly chance.
constexpr size_t kValuesPerQuantile = 16;

/// A table of this many states fits the decoder's L1 cache several times, and loses under 1% to rounding.
constexpr unsigned kMaxChosenStateBits = 10;

/// A single bin needs no tANS and decodes several times faster, which is worth this much.
constexpr double kSingleBinAllowance = 1.01;

/// The values that lie between two cuts.
struct Cell {
  uint64_t min = UINT64_MAX;
  uint64_t max = 0;
  uint32_t count = 0;

  unsigned offset_bits() const { return std::bit_width(max - min); }
};

/// Within 0.0002, by arithmetic alone: std::log2 differs between libraries, and output may not.
/// A float is 2^exponent * (1 + fraction): 12 is 2^3 * 1.5. A curve then makes up log2(1.5) - 0.5.
float approximate_log2(float value) {
  const auto bits = std::bit_cast<uint32_t>(value);
  const float fraction = std::bit_cast<float>((bits & 0x7FFFFF) | 0x3F800000) - 1;
  const float curve = fraction * (1 - fraction) * (0.43807F + fraction * (-0.23669F + fraction * 0.08031F));
  return static_cast<float>(static_cast<int32_t>(bits >> 23) - 127) + fraction + curve;
}

/// Cuts sorted values into about `quantiles` cells. Equal values stay together, and common ones get a cell to
/// themselves.
std::vector<Cell> cut_at_quantiles(std::span<const uint64_t> sorted, size_t quantiles) {
  const size_t share = ceil_div(sorted.size(), quantiles);
  std::vector<Cell> cells;
  cells.reserve(2 * quantiles);
  for (size_t begin = 0; begin < sorted.size();) {
    size_t run = std::min(begin + share, sorted.size()) - 1;
    size_t end = run + 1;
    while (end < sorted.size() && sorted[end] == sorted[run]) ++end;
    while (run > begin && sorted[run - 1] == sorted[run]) --run;
    if (run > begin && 2 * (end - run) > share) end = run;
    cells.push_back({sorted[begin], sorted[end - 1], static_cast<uint32_t>(end - begin)});
    begin = end;
  }
  return cells;
}

size_t quantiles_for(size_t sample_size) {
  return std::clamp<size_t>(sample_size / kValuesPerQuantile, 8, kMaxQuantiles);
}

struct Merged {
  std::vector<Cell> bins;
  double bits = 0;
};

/// Merges cells, none of them empty, each of whose values stands for `scale` values.
Merged merge_cells(std::span<const Cell> cells, float scale, unsigned latent_bits) {
  const auto bin_bits = static_cast<float>(kMaxChosenStateBits + latent_bits + std::bit_width(latent_bits));
  std::vector<float> counts_before(cells.size() + 1);
  for (size_t i = 0; i < cells.size(); ++i) counts_before[i + 1] = counts_before[i] + cells[i].count;
  const float log_total = approximate_log2(counts_before.back());
  const auto cost_of = [&](size_t begin, size_t end) {
    const float count = counts_before[end] - counts_before[begin];
    const auto offset_bits = static_cast<float>(std::bit_width(cells[end - 1].max - cells[begin].min));
    return bin_bits + scale * count * (log_total - approximate_log2(count) + offset_bits);
  };

  // least[end] is the cost of the cells before `end`, whose last bin then starts at starts[end].
  std::vector<float> least(cells.size() + 1);
  std::vector<size_t> starts(cells.size() + 1);
  for (size_t end = 1; end <= cells.size(); ++end) {
    least[end] = std::numeric_limits<float>::max();
    for (size_t begin = 0; begin < end; ++begin) {
      if (const float cost = least[begin] + cost_of(begin, end); cost < least[end]) {
        least[end] = cost;
        starts[end] = begin;
      }
    }
  }
  if (const float single = cost_of(0, cells.size()); single <= kSingleBinAllowance * least.back()) {
    least.back() = single;
    starts.back() = 0;
  }

  Merged merged{.bits = least.back()};
  for (size_t end = cells.size(); end > 0; end = starts[end]) {
    const auto count = static_cast<uint32_t>(counts_before[end] - counts_before[starts[end]]);
    merged.bins.push_back({cells[starts[end]].min, cells[end - 1].max, count});
  }
  std::ranges::reverse(merged.bins);
  return merged;
}

/// The least value of each cell, from 0 on. What lies far from all sampled values gets a cell of its own, so that an
/// outlier cannot widen the offsets of its common neighbours.
std::vector<uint64_t> choose_cuts(std::span<const uint64_t> residuals) {
  Vector<uint64_t> sample = sample_latents(residuals, kSampleValues);
  sort_latents(sample);

  std::vector<uint64_t> cuts = {0};
  for (const Cell& cell : cut_at_quantiles(sample, quantiles_for(sample.size()))) {
    if (cuts.back() >= cell.min) cuts.pop_back();
    cuts.push_back(cell.min);
    const uint64_t last = saturating_add(cell.min, low_bits(cell.offset_bits()));
    if (last != UINT64_MAX) cuts.push_back(last + 1);
  }
  return cuts;
}

/// Finds each residual's cell, and returns what the cells hold. For values within a small range, by tables over it.
std::vector<Cell> tally_dense(std::span<const uint64_t> residuals, std::span<const uint64_t> cuts,
                              kernels::Extremes range, uint16_t* cell_of) {
  Vector<uint32_t> counts(range.max - range.min + 1, 0);
  Vector<uint16_t> cell_by_value(counts.size());
  for (const uint64_t residual : residuals) ++counts[residual - range.min];

  std::vector<Cell> cells(cuts.size());
  size_t index = 0;
  for (size_t distance = 0; distance < counts.size(); ++distance) {
    if (counts[distance] == 0) continue;
    const uint64_t value = range.min + distance;
    while (index + 1 < cuts.size() && cuts[index + 1] <= value) ++index;
    cells[index] = {std::min(cells[index].min, value), value, cells[index].count + counts[distance]};
    cell_by_value[distance] = static_cast<uint16_t>(index);
  }
  for (size_t i = 0; i < residuals.size(); ++i) cell_of[i] = cell_by_value[residuals[i] - range.min];
  return cells;
}

/// The same for any values, by binary searches that advance together so that none waits for its loads.
std::vector<Cell> tally_sparse(std::span<const uint64_t> residuals, std::span<const uint64_t> cuts, uint16_t* cell_of) {
  constexpr size_t kTogether = 8;
  std::vector<Cell> cells(cuts.size());
  for (size_t first = 0; first < residuals.size(); first += kTogether) {
    const size_t count = std::min(kTogether, residuals.size() - first);
    const uint64_t* values = &residuals[first];
    std::array<size_t, kTogether> found{};
    for (size_t left = cuts.size(); left > 1; left -= left / 2) {
      for (size_t i = 0; i < count; ++i) found[i] += cuts[found[i] + left / 2] <= values[i] ? left / 2 : 0;
    }
    for (size_t i = 0; i < count; ++i) {
      Cell& cell = cells[found[i]];
      cell = {std::min(cell.min, values[i]), std::max(cell.max, values[i]), cell.count + 1};
      cell_of[first + i] = static_cast<uint16_t>(found[i]);
    }
  }
  return cells;
}

/// Shares the states among the bins in proportion to their counts, with at least one for each.
void assign_weights(std::span<const Cell> bins, uint64_t total, Variable& variable) {
  // A few values cannot repay the bits that fine weights take in the metadata.
  const unsigned useful_bits = std::min<unsigned>(std::bit_width(total / 4), kMaxChosenStateBits);
  variable.state_bits = bins.size() == 1 ? 0 : std::max<unsigned>(useful_bits, std::bit_width(bins.size() - 1));
  const uint64_t states = uint64_t{1} << variable.state_bits;

  uint64_t given = 0;
  for (const Cell& bin : bins) {
    const auto weight = static_cast<uint32_t>(std::max<uint64_t>((bin.count * states + total / 2) / total, 1));
    variable.bins.push_back({weight, bin.offset_bits(), bin.min});
    given += weight;
  }
  // Rounding is made up for one state at a time, where that gains most or loses least.
  while (given != states) {
    const int step = given < states ? 1 : -1;
    size_t best = 0;
    double best_gain = -std::numeric_limits<double>::max();
    for (size_t i = 0; i < bins.size(); ++i) {
      const double gain = step * (bins[i].count / (variable.bins[i].weight + 0.5 * step));
      if (gain > best_gain && variable.bins[i].weight + step > 0) {
        best = i;
        best_gain = gain;
      }
    }
    variable.bins[best].weight += step;
    given += step;
  }
}

}  // namespace

Vector<uint64_t> sample_latents(std::span<const uint64_t> values, size_t count) {
  Vector<uint64_t> sample(std::min(values.size(), count));
  for (size_t i = 0; i < sample.size(); ++i) sample[i] = values[sample_position(i, sample.size(), values.size())];
  return sample;
}

void sort_latents(std::span<uint64_t> values) {
  if (values.empty()) return;
  const kernels::Extremes range = kernels::find_extremes(values.data(), values.size(), sizeof(uint64_t), false);
  radix_sort(values, std::bit_width(range.max - range.min), [&](uint64_t value) { return value - range.min; });
}

Vector<uint16_t> assign_bins(std::span<const uint64_t> residuals, Variable& variable) {
  Vector<uint16_t> indices(residuals.size());
  if (residuals.empty()) return indices;

  const kernels::Extremes range = kernels::find_extremes(residuals.data(), residuals.size(), sizeof(uint64_t), false);
  const std::vector<uint64_t> cuts = choose_cuts(residuals);
  const std::vector<Cell> cells = range.max - range.min < residuals.size()
                                      ? tally_dense(residuals, cuts, range, indices.data())
                                      : tally_sparse(residuals, cuts, indices.data());
  std::vector<Cell> filled = cells;
  std::erase_if(filled, [](const Cell& cell) { return cell.count == 0; });
  const std::vector<Cell> bins = merge_cells(filled, 1, variable.bits).bins;
  assign_weights(bins, residuals.size(), variable);

  Vector<uint16_t> bin_of_cell(cells.size());
  uint16_t bin = 0;
  for (size_t cell = 0; cell < cells.size(); ++cell) {
    if (cells[cell].max > bins[bin].max) ++bin;
    bin_of_cell[cell] = bin;
  }
  for (uint16_t& index : indices) index = bin_of_cell[index];
  return indices;
}

double estimate_bits(std::span<uint64_t> sample, uint64_t count, unsigned bits) {
  sort_latents(sample);
  const float scale = static_cast<float>(count) / static_cast<float>(sample.size());
  return merge_cells(cut_at_quantiles(sample, quantiles_for(sample.size())), scale, bits).bits;
}

}  // namespace tailrace::pco
