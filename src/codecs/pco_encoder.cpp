#include "codecs/pco_encoder.h"

#include <algorithm>

#include "codecs/pco_bins.h"
#include "codecs/pco_bits.h"
#include "codecs/pco_deltas.h"
#include "codecs/pco_modes.h"
#include "kernels/pco.h"

namespace tailrace::pco {
namespace {

constexpr size_t kEncodeBatch = kernels::kPcoBatchValues;

/// The decoder's tANS steps, run backwards. Its states are counted from the table's size here, not from 0.
class AnsEncoder {
 public:
  /// The bits that four consecutive symbols leave in the stream.
  struct Group {
    uint64_t bits = 0;
    unsigned count = 0;
  };

  explicit AnsEncoder(const Variable& variable) : state_count_(uint32_t{1} << variable.state_bits) {
    if (variable.bins.size() <= 1) return;
    std::vector<uint32_t> next_slot;
    uint32_t first_slot = 0;
    for (const Bin& bin : variable.bins) {
      // A state gives up bits until it lies in [weight, 2 * weight): this many, or one fewer if it is small.
      const uint32_t most_bits = variable.state_bits + 1 - std::bit_width(bin.weight);
      symbols_.push_back({(most_bits << 16) - (bin.weight << most_bits), first_slot - bin.weight});
      next_slot.push_back(first_slot);
      first_slot += bin.weight;
    }
    const Vector<uint16_t> bin_of = variable.spread_bins();
    states_.resize(state_count_);
    for (uint32_t state = 0; state < state_count_; ++state) states_[next_slot[bin_of[state]]++] = state_count_ + state;
  }

  /// Writes a group for every four symbols, and returns the states that the decoder starts from.
  std::array<uint32_t, 4> encode(std::span<const uint16_t> bins, Group* groups) const {
    std::array<uint32_t, 4> states;
    states.fill(state_count_);
    const Symbol* symbols = symbols_.data();
    const uint16_t* previous_states = states_.data();
    const auto step = [&](uint32_t& state, uint16_t bin, Group& group) {
      const Symbol symbol = symbols[bin];
      const uint32_t count = (state + symbol.bit_count_bias) >> 16;
      const uint32_t kept = state >> count;
      group = {group.bits << count | (state - (kept << count)), group.count + count};
      state = previous_states[kept + symbol.slot_bias];
    };

    Group tail;
    for (size_t lane = bins.size() % 4; lane-- > 0;) step(states[lane], bins[bins.size() / 4 * 4 + lane], tail);
    groups[bins.size() / 4] = tail;
    auto [first, second, third, fourth] = states;
    for (size_t index = bins.size() / 4; index-- > 0;) {
      Group group;
      step(fourth, bins[4 * index + 3], group);
      step(third, bins[4 * index + 2], group);
      step(second, bins[4 * index + 1], group);
      step(first, bins[4 * index], group);
      groups[index] = group;
    }
    return {first - state_count_, second - state_count_, third - state_count_, fourth - state_count_};
  }

 private:
  struct Symbol {
    uint32_t bit_count_bias;  // Added to a state, it leaves the count of bits to give up above bit 16.
    uint32_t slot_bias;       // Added to what is kept of the state, it gives an index of states_.
  };

  uint32_t state_count_;
  std::vector<Symbol> symbols_;
  Vector<uint16_t> states_;  // Grouped by bin.
};

/// One variable of a chunk, from its residuals to its part of each page.
class VariableEncoder {
 public:
  /// Chooses the bins of `variable`, which must outlive the encoder.
  VariableEncoder(Residuals residuals, Variable& variable)
      : variable_(variable),
        stride_(kPageValues - residuals.shortfall),
        first_values_(std::move(residuals.first_values)),
        residuals_(std::move(residuals.values)),
        bins_(assign_bins(residuals_, variable)),
        ans_(variable),
        groups_(std::min<size_t>(residuals_.size(), kPageValues) / 4 + 1) {
    for (const Bin& bin : variable.bins) most_offset_bits_ = std::max(most_offset_bits_, bin.offset_bits);
  }

  uint64_t most_page_bits(uint32_t value_count) const {
    return variable_.first_count * variable_.bits + (value_count + 4) * (variable_.state_bits + most_offset_bits_);
  }

  /// Pages are written in order: first this, and then each batch.
  void begin_page(size_t page, BitWriter& writer) {
    page_begin_ = page * stride_;
    page_size_ = std::min(stride_, residuals_.size() - page_begin_);
    for (size_t i = 0; i < variable_.first_count; ++i) {
      writer.put(first_values_[page * variable_.first_count + i], variable_.bits);
    }
    if (variable_.bins.size() <= 1) return;
    for (const uint32_t state : ans_.encode({bins_.data() + page_begin_, page_size_}, groups_.data())) {
      writer.put_short(state, variable_.state_bits);
    }
  }

  /// The writer is passed by value, so that it can stay in registers while bytes are stored.
  BitWriter write_batch(size_t begin, BitWriter writer) const {
    if (begin >= page_size_) return writer;
    const size_t count = std::min(kEncodeBatch, page_size_ - begin);
    if (variable_.bins.size() > 1) {
      for (const auto& group : std::span(&groups_[begin / 4], ceil_div(count, 4))) {
        writer.put_short(group.bits, group.count);
      }
    }
    if (most_offset_bits_ == 0) return writer;

    const Bin* bins = variable_.bins.data();
    const uint16_t* indices = &bins_[page_begin_ + begin];
    const uint64_t* residuals = &residuals_[page_begin_ + begin];
    size_t i = 0;
    // Each put waits for the one before, so narrow offsets go in pairs.
    if (2 * most_offset_bits_ <= BitWriter::kShortBits) {
      for (; i + 2 <= count; i += 2) {
        const Bin& first = bins[indices[i]];
        const Bin& second = bins[indices[i + 1]];
        const uint64_t pair = (residuals[i] - first.lower) | (residuals[i + 1] - second.lower) << first.offset_bits;
        writer.put_short(pair, first.offset_bits + second.offset_bits);
      }
    }
    for (; i < count; ++i) writer.put(residuals[i] - bins[indices[i]].lower, bins[indices[i]].offset_bits);
    return writer;
  }

 private:
  const Variable& variable_;
  size_t stride_;  // The residuals of a full page.
  std::vector<uint64_t> first_values_;
  Vector<uint64_t> residuals_;
  Vector<uint16_t> bins_;
  AnsEncoder ans_;
  uint32_t most_offset_bits_ = 0;

  size_t page_begin_ = 0;  // In residuals.
  size_t page_size_ = 0;
  Vector<AnsEncoder::Group> groups_;
};

Page write_page(std::span<VariableEncoder> encoders, size_t page, uint32_t value_count, Vector<std::byte>& scratch) {
  uint64_t most_bits = 16;  // Two paddings.
  for (const VariableEncoder& encoder : encoders) most_bits += encoder.most_page_bits(value_count);
  scratch.reserve(most_bits / 8);

  BitWriter writer(scratch.data());
  for (VariableEncoder& encoder : encoders) encoder.begin_page(page, writer);
  writer.align();
  for (size_t begin = 0; begin < value_count; begin += kEncodeBatch) {
    for (const VariableEncoder& encoder : encoders) writer = encoder.write_batch(begin, writer);
  }
  return {Buffer::copy_of({scratch.data(), writer.align()}), value_count};
}

Chunk compress_chunk(ByteSpan values, NumberType type, const Plan& plan) {
  Metadata metadata{.mode = plan.mode, .parameter = plan.parameter, .delta = plan.delta};
  Latents latents = split_numbers(values, type, plan);
  const size_t value_count = latents.primary.size();

  const unsigned bits = 8 * width_of(type);
  std::vector<VariableEncoder> encoders;
  encoders.reserve(metadata.variables.size());
  const auto add_variable = [&](VariableIndex index, Residuals residuals) {
    metadata.variables[index] = {.bits = index == kLookbacks ? kIndexBits : bits,
                                 .first_count = index == kPrimary ? residuals.shortfall : 0};
    encoders.emplace_back(std::move(residuals), metadata.variables[index]);
  };
  if (plan.delta == Delta::kLookback) {
    metadata.window = kPageValues;
    Lookbacks lookbacks = take_lookbacks(latents.primary, bits);
    add_variable(kLookbacks, std::move(lookbacks.distances));
    add_variable(kPrimary, std::move(lookbacks.differences));
  } else {
    add_variable(kPrimary, take_differences(std::move(latents.primary), bits, plan.order));
  }
  if (has_secondary(plan.mode)) add_variable(kSecondary, {std::move(latents.secondary)});

  Chunk chunk{.metadata = metadata.serialize(type)};
  Vector<std::byte> scratch;
  for (size_t page = 0; page * kPageValues < value_count; ++page) {
    const auto count = static_cast<uint32_t>(std::min<size_t>(kPageValues, value_count - page * kPageValues));
    chunk.pages.push_back(write_page(encoders, page, count, scratch));
  }
  return chunk;
}

}  // namespace

std::vector<Chunk> compress(ByteSpan values, NumberType type, const Plan& plan) {
  const size_t chunk_bytes = size_t{kMaxChunkValues} * width_of(type);
  std::vector<Chunk> chunks;
  for (size_t begin = 0; begin < values.size(); begin += chunk_bytes) {
    chunks.push_back(compress_chunk(values.subspan(begin, std::min(chunk_bytes, values.size() - begin)), type, plan));
  }
  return chunks;
}

}  // namespace tailrace::pco
