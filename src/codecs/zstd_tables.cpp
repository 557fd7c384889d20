#include "codecs/zstd_tables.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "base/error.h"

namespace tailrace::zstd {
namespace {

using kernels::kHuffmanBits;
using kernels::SequenceTables;

/// Match lengths have the most.
constexpr size_t kMostSymbols = 53;

/// How many of a table's states each symbol has. kRare stands for one state, at the table's end.
struct Distribution {
  static constexpr int16_t kRare = -1;

  unsigned log = 0;
  size_t symbols = 0;
  std::array<int16_t, kMostSymbols> counts{};
};

/// Up to 16 bits from bit `position` on, lowest first. Those past the end are zero.
unsigned bits_at(ByteSpan bytes, size_t position, unsigned count) {
  uint32_t word = 0;
  const ByteSpan rest = bytes.subspan(std::min(position / 8, bytes.size()));
  rest.size() >= sizeof(word) ? copy_bytes(&word, rest.data(), sizeof(word))
                              : copy_bytes(&word, rest.data(), rest.size());
  return word >> (position % 8) & low_bits(count);
}

/// Each count is stored plus one, in just the bits that the states still to be given out call for. Where those are not
/// a power of two, the smallest values take a bit less. After a count of zero comes the number of further zeros.
Distribution take_distribution(Bytes& bytes, unsigned greatest_log, size_t most_symbols) {
  size_t position = 0;
  const auto take = [&](unsigned count) {
    return bits_at(bytes.span(), std::exchange(position, position + count), count);
  };
  Distribution found{.log = take(4) + 5};
  if (found.log > greatest_log) fail_corrupt("a table has too many states");
  for (unsigned left = 1U << found.log; left > 0;) {
    if (found.symbols >= most_symbols) fail_corrupt("a table has too many symbols");
    const unsigned bits = std::bit_width(left + 1);
    const unsigned short_values = low_bits(bits) - (left + 1);
    unsigned value = take(bits - 1);
    if (value >= short_values && take(1) != 0) value += (1U << (bits - 1)) - short_values;
    found.counts[found.symbols++] = static_cast<int16_t>(static_cast<int>(value) - 1);
    left -= value == 0 ? 1 : value - 1;
    for (unsigned zeros = value == 1 ? 3 : 0; zeros == 3;) found.symbols += zeros = take(2);
  }
  bytes.take(ceil_div(position, 8));
  return found;
}

/// A state of finite state entropy. The next one is `next` plus the stream's next `bits` bits.
struct State {
  uint8_t symbol;
  uint8_t bits;
  uint16_t next;
};

/// Calls `visit(index, state)` for each state in order.
template <class Visit>
void for_each_state(const Distribution& distribution, const Visit& visit) {
  const unsigned size = 1U << distribution.log;
  std::array<uint8_t, SequenceTables::kMostStates> symbols;
  std::array<uint16_t, kMostSymbols> ranks;
  unsigned usual_states = size;
  for (size_t symbol = 0; symbol < distribution.symbols; ++symbol) {
    const bool is_rare = distribution.counts[symbol] == Distribution::kRare;
    if (is_rare) symbols[--usual_states] = symbol;
    ranks[symbol] = is_rare ? 1 : distribution.counts[symbol];
  }
  const unsigned stride = size / 2 + size / 8 + 3;
  unsigned place = 0;
  for (size_t symbol = 0; symbol < distribution.symbols; ++symbol) {
    for (int i = 0; i < distribution.counts[symbol]; ++i) {
      symbols[place] = symbol;
      do place = (place + stride) & (size - 1);
      while (place >= usual_states);
    }
  }
  for (unsigned index = 0; index < size; ++index) {
    const unsigned rank = ranks[symbols[index]]++;
    const auto bits = static_cast<uint8_t>(distribution.log + 1 - std::bit_width(rank));
    visit(index, State{symbols[index], bits, static_cast<uint16_t>((rank << bits) - size)});
  }
}

/// What the symbols of one of a sequence's numbers mean.
struct Alphabet {
  unsigned greatest_log = 0;
  size_t symbols = 0;
  Distribution predefined;
  std::array<uint8_t, kMostSymbols> extra_bits{};
  std::array<uint8_t, kMostSymbols> excesses{};  // As in kernels::SequenceState.

  /// The first `exact` symbols have no extra bits. Each symbol's values follow those of the one before.
  constexpr Alphabet(unsigned log, uint64_t least, size_t exact, std::initializer_list<uint8_t> extras,
                     const Distribution& distribution)
      : greatest_log(log), symbols(exact + extras.size()), predefined(distribution) {
    std::ranges::copy(extras, extra_bits.begin() + exact);
    for (size_t i = 0; i < symbols; least += uint64_t{1} << extra_bits[i++])
      excesses[i] = least - low_bits(extra_bits[i]);
  }
};

/// By SequenceTables::Number.
// clang-format off
constexpr Alphabet kAlphabets[] = {
    {9, 0, 16, {1, 1, 1, 1, 2, 2, 3, 3, 4, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16},
     {6, 36, {4, 3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2, 2, 3, 2, 1, 1, 1, 1, 1,
              -1, -1, -1, -1}}},
    {8, 1, 1, {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28,
               29, 30, 31},
     {5, 29, {1, 1, 1, 1, 1, 1, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1}}},
    {9, 3, 32, {1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16},
     {6, 53, {1, 4, 3, 2, 2, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
              1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1, -1, -1}}},
};
// clang-format on

/// Of the symbols of a Huffman code. Zero means that a symbol has no code, and the heaviest have the shortest.
struct Weights {
  std::array<uint8_t, 256> of{};
  size_t count = 0;

  /// The last symbol's weight is not stored.
  void add(unsigned weight) {
    if (count + 1 == of.size() || weight > kHuffmanBits) fail_corrupt("a Huffman code has wrong weights");
    of[count++] = weight;
  }
};

/// Two decoders take turns on one stream, which is read backwards. When it runs out, the other has the last weight.
Weights compressed_weights(Bytes bytes) {
  constexpr unsigned kGreatestLog = 6;
  const Distribution distribution = take_distribution(bytes, kGreatestLog, kHuffmanBits + 1);
  std::array<State, 1 << kGreatestLog> states;
  for_each_state(distribution, [&](unsigned index, State state) { states[index] = state; });

  const auto last = bytes.read<uint8_t>(bytes.size() - 1);
  size_t left = 8 * bytes.size() - std::countl_zero(last) - 1;
  if (last == 0 || left < size_t{2} * distribution.log) fail_corrupt("a Huffman code's weights are cut short");
  const auto take = [&](unsigned count) { return bits_at(bytes.span(), left -= count, count); };
  State current = states[take(distribution.log)];
  State other = states[take(distribution.log)];
  Weights weights;
  for (; current.bits <= left; current = std::exchange(other, states[current.next + take(current.bits)])) {
    weights.add(current.symbol);
  }
  weights.add(current.symbol);
  weights.add(other.symbol);
  return weights;
}

Weights take_weights(Bytes& bytes) {
  const auto header = bytes.take<uint8_t>();
  if (header < 128) return compressed_weights(bytes.take(header));
  const size_t count = header - 127;
  const Bytes halves = bytes.take(ceil_div(count, 2));
  Weights weights;
  for (size_t i = 0; i < count; ++i) weights.add(halves.read<uint8_t>(i / 2) >> (i % 2 == 0 ? 4 : 0) & 15);
  return weights;
}

}  // namespace

/// A symbol of weight w has 2^(w - 1) shares of all bit patterns, and the last symbol brings their sum to a power of
/// two. Patterns are given out by weight and then by symbol.
void take_huffman_table(Bytes& bytes, kernels::HuffmanTable& table) {
  Weights weights = take_weights(bytes);
  std::array<unsigned, kHuffmanBits + 2> starts{};  // At first, the shares of the weight before each.
  unsigned shares = 0;
  for (size_t i = 0; i < weights.count; ++i) shares += 1U << weights.of[i] >> 1;
  const unsigned longest = std::bit_width(shares);
  const unsigned missing = (1U << longest) - shares;
  if (shares == 0 || longest > kHuffmanBits || !std::has_single_bit(missing)) {
    fail_corrupt("a Huffman code is not complete");
  }
  weights.of[weights.count++] = std::bit_width(missing);

  const auto patterns_of = [&](unsigned weight) { return 1U << weight >> 1 << (kHuffmanBits - longest); };
  for (size_t i = 0; i < weights.count; ++i) starts[weights.of[i] + 1] += patterns_of(weights.of[i]);
  if (starts[2] == 0) fail_corrupt("a Huffman code has no symbol of the least weight");
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (size_t symbol = 0; symbol < weights.count; ++symbol) {
    const unsigned weight = weights.of[symbol];
    const kernels::HuffmanCode code{static_cast<uint8_t>(longest + 1 - weight), static_cast<uint8_t>(symbol)};
    std::fill_n(table.begin() + starts[weight], patterns_of(weight), code);
    starts[weight] += patterns_of(weight);
  }
}

void take_sequence_table(Bytes& bytes, TableMode mode, SequenceTables::Number number, SequenceTables& tables) {
  const Alphabet& alphabet = kAlphabets[number];
  const auto set_state = [&](unsigned index, State state) {
    const uint8_t extra_bits = alphabet.extra_bits[state.symbol];
    tables.states[number][index] = {.total_bits = static_cast<uint8_t>(state.bits + extra_bits),
                                    .state_bits = state.bits,
                                    .excess = alphabet.excesses[state.symbol],
                                    .extra_bits = extra_bits,
                                    .next = state.next};
  };
  if (mode == TableMode::kOneSymbol) {
    const auto symbol = bytes.take<uint8_t>();
    if (symbol >= alphabet.symbols) fail_corrupt("a table has too many symbols");
    tables.logs[number] = 0;
    return set_state(0, {symbol, 0, 0});
  }
  const Distribution distribution = mode == TableMode::kPredefined
                                        ? alphabet.predefined
                                        : take_distribution(bytes, alphabet.greatest_log, alphabet.symbols);
  tables.logs[number] = distribution.log;
  for_each_state(distribution, set_state);
}

}  // namespace tailrace::zstd
