// The reference tests equality by compressing the constant with the stored table and comparing codes. So a table keeps
// to what its compressor assumes: the order of stored_order(), no two long symbols in one slot of its hash table, and
// no symbol of several bytes that ends in a zero.
#include "compress/fsst.h"

#include <algorithm>
#include <array>
#include <bitset>

#include "base/radix_sort.h"
#include "compress/greedy_parse.h"
#include "compress/string_sample.h"
#include "compress/token_counts.h"

namespace tailrace {
namespace {

constexpr size_t kMaxSymbols = 255;
constexpr unsigned kMaxSymbolLength = 8;
constexpr uint8_t kEscape = 255;
constexpr uint64_t kStoredSymbolBytes = kMaxSymbolLength + 1;

constexpr unsigned kRounds = 8;
constexpr uint64_t kLastSampleBytes = 24 * kKiB;

/// Symbols of three bytes or more are found by the hash of their first three.
constexpr size_t kLongSlots = 2048;
size_t long_slot(uint64_t word) {
  const uint64_t prefix = word & 0xFFFFFF;
  return (prefix * 2971215073 ^ prefix >> 15) % kLongSlots;
}

class SymbolMatcher final : public TokenMatcher<uint8_t> {
 public:
  explicit SymbolMatcher(std::span<const Token> symbols) : short_steps_(1 << 16), long_symbols_(kLongSlots, {}) {
    std::fill_n(short_steps_.data(), 256, step_of(kEscape, 1));
    for (size_t code = 0; code < symbols.size(); ++code) {
      if (symbols[code].length() == 1) short_steps_[symbols[code].word()] = step_of(code, 1);
    }
    for (size_t second = 1; second < 256; ++second) std::copy_n(short_steps_.data(), 256, &short_steps_[256 * second]);

    for (size_t code = 0; code < symbols.size(); ++code) {
      const uint64_t word = symbols[code].word();
      const unsigned length = symbols[code].length();
      if (length == 2) short_steps_[word] = step_of(code, length);
      if (length > 2) long_symbols_[long_slot(word)] = {word, 64 - 8 * length, step_of(code, length)};
    }
  }

  // No symbol can match the zeros after a row, so none needs testing against the row's end.
  void advance(const uint8_t* text, std::span<ParseCursor> cursors, uint8_t* codes) const override {
    const Step* short_steps = short_steps_.data();
    const LongSymbol* long_symbols = long_symbols_.data();
    for (ParseCursor& cursor : cursors) {
      const uint32_t at = cursor.at;
      const uint32_t out = cursor.out;
      const auto word = load<uint64_t>(text + at);
      const LongSymbol& symbol = long_symbols[long_slot(word)];
      const uint32_t matches = (word ^ symbol.word) << symbol.unused_bits == 0;
      const uint32_t step = std::max<uint32_t>(short_steps[word & 0xFFFF], symbol.step & (0 - matches));
      const auto code = static_cast<uint8_t>(step);
      store(codes + out, static_cast<uint16_t>(word << 8 | code));  // The byte after the code counts only if escaped.
      cursor.at = at + (step >> 8);
      cursor.out = out + 1 + (code == kEscape);
    }
  }

 private:
  /// A length above a code, so that the longer of two matches is the greater.
  using Step = uint16_t;
  static Step step_of(size_t code, unsigned length) { return static_cast<Step>(length << 8 | code); }

  struct LongSymbol {
    uint64_t word;
    uint32_t unused_bits;
    uint32_t step;  // 0 in an empty slot.
  };

  Vector<Step> short_steps_;  // By the next two bytes.
  Vector<LongSymbol> long_symbols_;
};

/// The candidates that are worth most, as far as they can be in one table.
std::vector<Token> choose_symbols(const TokenCounts& counts, const StringSample& sample) {
  std::vector<RankedCandidate> ranking;
  ranking.reserve(counts.candidates.size());
  for (const TokenCandidate& candidate : counts.candidates) {
    const unsigned length = candidate.token.length();
    if (length > 1 && candidate.token.data()[length - 1] == 0) continue;
    if (sample.extrapolate(static_cast<uint64_t>(candidate.count)) <= kStoredSymbolBytes) continue;
    // A symbol is worth the bytes that it covers, and a single byte would take two if it were escaped.
    ranking.push_back({1.0 * candidate.count * std::max(length, 2U), &candidate});
  }
  sort_by_worth(ranking);

  std::vector<Token> symbols;
  std::bitset<kLongSlots> taken;
  for (const RankedCandidate& ranked : ranking) {
    const Token& token = ranked.candidate->token;
    if (token.length() > 2) {
      if (taken[long_slot(token.word())]) continue;
      taken.set(long_slot(token.word()));
    }
    symbols.push_back(token);
    if (symbols.size() == kMaxSymbols) break;
  }
  return symbols;
}

/// Each round parses a fresh and larger sample, and lets pairs of symbols compete with the symbols themselves.
/// The last only drops those that the one before has left without use.
std::vector<Token> train_symbols(const Column& strings) {
  StringSampler sampler(strings);
  std::vector<Token> symbols;
  for (unsigned round = 1; round <= kRounds; ++round) {
    const StringSample sample = sampler.draw(kLastSampleBytes * round / kRounds);
    const Growth growth{.max_length = round == kRounds ? 0 : kMaxSymbolLength};
    symbols = choose_symbols(count_tokens(with_single_bytes(symbols), sample.strings, growth), sample);
  }
  return symbols;
}

/// By length, as 2, 3, ..., 8 and then 1. Of two bytes, those that start no longer symbol come first.
std::vector<Token> stored_order(std::vector<Token> symbols) {
  std::bitset<1 << 16> starts_longer;
  for (const Token& symbol : symbols) {
    if (symbol.length() > 2) starts_longer.set(symbol.word() & 0xFFFF);
  }
  radix_sort<Token>(symbols, 8, [&](const Token& symbol) {
    if (symbol.length() == 1) return kMaxSymbolLength + 1;
    return symbol.length() == 2 && !starts_longer[symbol.word()] ? 0 : symbol.length();
  });
  return symbols;
}

}  // namespace

struct FsstTable::State {
  explicit State(std::span<const Token> table) : matcher(table) {
    Vector<uint64_t> words(table.size());
    Vector<uint8_t> lengths(table.size());
    std::ranges::transform(table, words.begin(), &Token::word);
    std::ranges::transform(table, lengths.begin(), &Token::length);
    symbols = words.finish();
    symbol_lengths = lengths.finish();
  }

  SymbolMatcher matcher;
  Buffer symbols;
  Buffer symbol_lengths;
};

FsstTable FsstTable::train(const Column& strings) {
  return FsstTable(std::make_shared<State>(stored_order(train_symbols(strings))));
}

const Buffer& FsstTable::symbols() const { return state_->symbols; }
const Buffer& FsstTable::symbol_lengths() const { return state_->symbol_lengths; }

uint64_t FsstTable::estimate_bytes(const Column& strings) const {
  const StringSample sample = StringSampler(strings).draw(kEstimateSampleBytes);
  return symbols().size() + symbol_lengths().size() + sample.extrapolate(compress(sample.strings).codes.size());
}

CodedStrings<uint8_t> FsstTable::compress(const Column& strings) const {
  return parse_greedily<uint8_t>(strings, state_->matcher);
}

}  // namespace tailrace
