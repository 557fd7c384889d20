#include "codecs/pco_decoder.h"

#include <algorithm>

#include "codecs/pco_bits.h"
#include "kernels/float_order.h"

namespace tailrace::pco {
namespace {

constexpr uint32_t kBatch = kernels::kPcoBatchValues;

/// FloatMult for half floats, which are multiplied as single ones.
uint16_t join_half_multiple(uint16_t primary, uint16_t secondary, float base) {
  constexpr uint16_t kSign = kernels::kSignBit<uint16_t>;
  constexpr uint16_t kExact = 1 << 11;
  const uint16_t magnitude = primary >= kSign ? primary - kSign : kSign - 1 - primary;
  const uint16_t whole = magnitude < kExact ? float_to_half(magnitude) : float_to_half(kExact) + (magnitude - kExact);
  const uint16_t product = float_to_half(half_to_float(primary >= kSign ? whole : whole ^ kSign) * base);
  return kernels::float_of_order<uint16_t>((kernels::order_of_float(product) + secondary) ^ kSign);
}

/// Latents are decoded in whole words, whose high bits are dropped only where they would matter.
template <class Word>
class WordPageDecoder final : public PageDecoder {
 public:
  WordPageDecoder(const ChunkDecoder& chunk, ByteSpan page, uint32_t value_count)
      : metadata_(chunk.metadata()),
        type_(chunk.type()),
        width_(width_of(type_)),
        value_count_(value_count),
        reader_(copy_with_reach(page), "a page") {
    for (const VariableIndex index : {kLookbacks, kPrimary, kSecondary}) {
      if (metadata_.variables[index].bits != 0) open_stream(index, chunk.table(index));
    }
    reader_.align();
  }

  void decode_until(uint32_t count, std::byte* values) override {
    while (decoded_ < count) {
      const uint32_t batch = std::min(kBatch, value_count_ - decoded_);
      decode_latents(batch);
      join(batch, values + size_t{decoded_} * width_);
      decoded_ += batch;
      if (decoded_ == value_count_) reader_.align();
    }
  }

 private:
  struct Stream {
    kernels::AnsTable table;
    kernels::AnsStates states;
    uint32_t residual_count = 0;

    /// A consecutive delta's running sums; for the other deltas, all the latents so far.
    Vector<Word> history;

    alignas(64) std::array<Word, kBatch> values;
  };

  /// Pages have no padding. A copy costs little beside decoding, and spares the kernel every check.
  ByteSpan copy_with_reach(ByteSpan page) {
    bytes_.resize(page.size() + kernels::kPcoBatchReach);
    copy_bytes(bytes_.data(), page.data(), page.size());
    return {bytes_.data(), page.size()};
  }

  void open_stream(VariableIndex index, const kernels::AnsTable& table) {
    const Variable& variable = metadata_.variables[index];
    Stream& stream = streams_[index];
    stream.table = table;
    // There is a lookback for each residual of the primary.
    const uint32_t first_count = metadata_.variables[std::max(index, kPrimary)].first_count;
    stream.residual_count = value_count_ - std::min(value_count_, first_count);
    if (stream.residual_count > 0 && variable.bins.empty()) {
      fail_corrupt("a page has {} residuals of a variable without bins", stream.residual_count);
    }
    if (variable.first_count > 0) {
      stream.history.reserve(variable.first_count +
                             (metadata_.delta == Delta::kConsecutive ? 0 : stream.residual_count));
    }
    for (uint32_t i = 0; i < variable.first_count; ++i) stream.history.push_back(reader_.take(variable.bits));
    for (uint64_t& state : stream.states) state = reader_.take(variable.state_bits);
  }

  void decode_latents(uint32_t count) {
    for (const VariableIndex index : {kLookbacks, kPrimary, kSecondary}) {
      const Variable& variable = metadata_.variables[index];
      if (variable.bits == 0) continue;
      Stream& stream = streams_[index];
      const uint32_t residuals = std::min(kBatch, stream.residual_count - std::min(stream.residual_count, decoded_));
      if (residuals > 0) {
        const uint64_t start = reader_.position();
        const uint64_t end = kernels::decode_residuals(stream.table, stream.states, bytes_.data(), start, residuals,
                                                       stream.values.data());
        reader_.skip(end - start);
      }
      if (variable.first_count > 0) undo_delta(stream, variable, residuals, count);
    }
  }

  /// Residuals run ahead of latents by the variable's first values, so the latents of a batch never need those that a
  /// page's last batches lack.
  void undo_delta(Stream& stream, const Variable& variable, uint32_t residuals, uint32_t count) {
    if (metadata_.delta == Delta::kConsecutive) {
      for (size_t order = variable.first_count; order-- > 0;) {
        stream.history[order] = kernels::undo_differences(stream.values.data(), count, stream.history[order]);
      }
      return;
    }
    if (metadata_.delta == Delta::kLookback) {
      add_lookbacks(stream, residuals);
    } else {
      add_predictions(stream, variable, residuals);
    }
    std::copy_n(&stream.history[decoded_], count, stream.values.data());
  }

  void add_lookbacks(Stream& stream, uint32_t residuals) {
    const Word* lookbacks = streams_[kLookbacks].values.data();
    const uint32_t window = metadata_.window;
    const size_t first = stream.history.size();
    stream.history.extend(residuals);
    Word* history = stream.history.data();
    for (size_t i = 0; i < residuals; ++i) {
      const auto lookback = static_cast<uint32_t>(lookbacks[i]);
      if (lookback - 1 >= window) fail_corrupt("a lookback of {} is outside 1 to {}", lookback, window);
      history[first + i] = stream.values[i] + (lookback <= first + i ? history[first + i - lookback] : 0);
    }
  }

  void add_predictions(Stream& stream, const Variable& variable, uint32_t residuals) {
    const std::span<const int64_t> weights = metadata_.weights;
    const uint64_t mask = low_bits(variable.bits);
    Word* latent = stream.history.extend(residuals);
    for (size_t i = 0; i < residuals; ++i, ++latent) {
      const Word* before = latent - weights.size();
      int64_t sum = metadata_.bias;
      for (size_t j = 0; j < weights.size(); ++j) sum += weights[j] * static_cast<int64_t>(before[j]);
      *latent = (stream.values[i] + (std::max<int64_t>(sum, 0) >> metadata_.shift)) & mask;
    }
  }

  void join(uint32_t count, std::byte* out) {
    if (metadata_.mode == Mode::kDict) look_up_entries(count);
    const Word* secondary = has_secondary(metadata_.mode) ? streams_[kSecondary].values.data() : nullptr;
    const kernels::PcoLatents<Word> latents{streams_[kPrimary].values.data(), secondary, count, width_};
    const auto parameter = static_cast<Word>(metadata_.parameter);
    if (is_integer(type_)) {
      kernels::join_integers(latents, parameter, static_cast<Word>(from_ordered(0, type_)), out);
    } else if (metadata_.mode != Mode::kFloatMult) {
      kernels::join_float_parts(latents, parameter, out);
    } else if (type_ != NumberType::kF16) {
      kernels::join_float_multiples(latents, parameter, out);
    } else {
      const float base = half_to_float(parameter);
      for (size_t i = 0; i < count; ++i) store(out + 2 * i, join_half_multiple(latents.primary[i], secondary[i], base));
    }
  }

  void look_up_entries(uint32_t count) {
    const std::span<const uint64_t> entries = metadata_.dictionary;
    for (Word& value : std::span(streams_[kPrimary].values.data(), count)) {
      const auto index = static_cast<uint32_t>(value);
      if (index >= entries.size()) {
        fail_corrupt("index {} is outside a dictionary of {} entries", index, entries.size());
      }
      value = static_cast<Word>(entries[index]);
    }
  }

  const Metadata& metadata_;
  NumberType type_;
  unsigned width_;
  uint32_t value_count_;
  Vector<std::byte> bytes_;
  BitReader reader_;
  std::array<Stream, 3> streams_;
  uint32_t decoded_ = 0;
};

}  // namespace

ChunkDecoder::ChunkDecoder(ByteSpan header, ByteSpan metadata, NumberType type)
    : type_(type), metadata_(Metadata::parse(header, metadata, type)) {
  for (size_t index = 0; index < tables_.size(); ++index) tables_[index] = make_table(metadata_.variables[index]);
}

ChunkDecoder::Table ChunkDecoder::make_table(const Variable& variable) {
  if (variable.bins.empty()) return {};
  Table table;
  const auto [least, greatest] = std::ranges::minmax(variable.bins, {}, &Bin::lower);
  const bool is_far_apart = greatest.lower - least.lower > UINT32_MAX;
  // A delta's residuals are centred on the middle, which adding it once more undoes.
  table.base = (is_far_apart ? 0 : least.lower) + (variable.first_count > 0 ? variable.middle() : 0);

  Vector<uint32_t> counters;
  counters.reserve(variable.bins.size());
  for (const Bin& bin : variable.bins) {
    counters.push_back(bin.weight);
    table.has_offsets |= bin.offset_bits > 0;
    if (is_far_apart) table.lowers.push_back(bin.lower);
  }

  const Vector<uint16_t> bin_of = variable.spread_bins();
  table.states.resize(bin_of.size());
  for (size_t state = 0; state < bin_of.size(); ++state) {
    const Bin& bin = variable.bins[bin_of[state]];
    const uint32_t counter = counters[bin_of[state]]++;
    const unsigned state_bits = variable.state_bits + 1 - std::bit_width(counter);
    table.states[state] = {.state_bits = static_cast<uint8_t>(state_bits),
                           .offset_bits = static_cast<uint8_t>(bin.offset_bits),
                           .next = static_cast<uint16_t>((counter << state_bits) - bin_of.size()),
                           .lower = static_cast<uint32_t>(is_far_apart ? bin_of[state] : bin.lower - least.lower)};
  }
  return table;
}

kernels::AnsTable ChunkDecoder::table(VariableIndex variable) const {
  const Table& table = tables_[variable];
  return {table.states.data(), table.states.size(), table.has_offsets, table.base, table.lowers.data()};
}

std::unique_ptr<PageDecoder> PageDecoder::open(const ChunkDecoder& chunk, ByteSpan page, uint32_t value_count) {
  if (width_of(chunk.type()) == 8) return std::make_unique<WordPageDecoder<uint64_t>>(chunk, page, value_count);
  return std::make_unique<WordPageDecoder<uint32_t>>(chunk, page, value_count);
}

}  // namespace tailrace::pco
