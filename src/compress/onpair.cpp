#include "compress/onpair.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "base/ascii.h"
#include "compress/string_sample.h"
#include "compress/token_counts.h"
#include "compress/token_trie.h"

namespace tailrace {
namespace {

constexpr unsigned kMinCodeBits = 9;
constexpr unsigned kMaxCodeBits = 15;

/// What a token's offset takes in a stored array.
constexpr uint64_t kOffsetBytes = 2;

/// Tokens can double in length with each round, so four reach the longest. The others improve the choice.
constexpr unsigned kPairingRounds = 9;

/// The last sample is this share of the strings, within bounds, and each is this much larger than the one before.
constexpr double kLastSampleShare = 0.12;
constexpr double kMinLastSampleBytes = 32 * kKiB;
constexpr double kMaxLastSampleBytes = 512 * kKiB;
constexpr double kSampleGrowth = 1.65;
constexpr uint64_t kMinSampleBytes = 2 * kKiB;

/// New tokens take over uses from old ones. Keeping this many more than fit lets the next round see which.
constexpr double kSurplus = 1.3;

/// A table that is cut down cannot show what it might have grown into, so until the last round a larger one may seem
/// this much worse.
constexpr double kBenefitOfDoubt = 1.1;

unsigned code_bits(size_t token_count) { return std::bit_width(token_count - 1); }
uint64_t stored_bytes(const Token& token) { return token.length() + kOffsetBytes; }

/// Whether a token is whole characters of UTF-8, or a part of a single one. Most scripts start all their letters with a
/// few bytes, which would otherwise join the word before; each word then needs a token for every way of being cut.
bool keeps_to_characters(const Token& token) {
  const std::string_view text(reinterpret_cast<const char*>(token.data()), token.length());
  size_t last = text.size() - 1;
  while (last > 0 && ascii::is_continuation(text[last])) --last;
  if (last == 0) return true;
  const size_t last_length = std::max(std::countl_one(token.data()[last]), 1);
  return !ascii::is_continuation(text[0]) && last + last_length == text.size();
}

/// Grows a table by merging pairs, towards the least sum of the table's bytes and the codes'.
class Trainer {
 public:
  explicit Trainer(bool is_text) : is_text_(is_text) {}

  std::vector<Token> train(const Column& strings) {
    StringSampler sampler(strings);
    double sample_bytes =
        std::clamp(kLastSampleShare * sampler.total_bytes(), kMinLastSampleBytes, kMaxLastSampleBytes);
    for (unsigned round = 1; round < kPairingRounds; ++round) sample_bytes /= kSampleGrowth;
    for (unsigned round = 1; round <= kPairingRounds; ++round, sample_bytes *= kSampleGrowth) {
      const StringSample sample = sampler.draw(std::max(static_cast<uint64_t>(sample_bytes), kMinSampleBytes));
      learn(sample, round == kPairingRounds);
    }
    return std::move(tokens_);
  }

 private:
  /// The last round adds nothing, and cuts the table down to a size that suits its codes.
  void learn(const StringSample& sample, bool is_last) {
    const TokenCounts counts =
        count_tokens(tokens_, sample.strings, {.max_length = is_last ? 0 : Token::kMaxLength, .by_one_byte = true});
    scale_ = 1.0 * sample.source_bytes / std::max<uint64_t>(sample.bytes, 1);

    std::vector<RankedCandidate> ranking;
    ranking.reserve(counts.candidates.size());
    for (const TokenCandidate& candidate : counts.candidates) {
      const double worth = saved_codes(candidate) * code_bits_ / 8 - stored_bytes(candidate.token);
      if (candidate.token.length() == 1 || worth <= 0) continue;
      if (!is_text_ || keeps_to_characters(candidate.token)) ranking.push_back({worth, &candidate});
    }
    sort_by_worth(ranking);

    code_bits_ = best_code_bits(counts, ranking, is_last ? 1 : kBenefitOfDoubt);
    const auto room = static_cast<size_t>(room_for_merged(code_bits_) * (is_last ? 1 : kSurplus));
    ranking.resize(std::min(ranking.size(), room));
    std::vector<Token> merged;
    merged.reserve(ranking.size());
    for (const RankedCandidate& ranked : ranking) merged.push_back(ranked.candidate->token);
    tokens_ = with_single_bytes(merged);
  }

  static size_t room_for_merged(unsigned bits) { return (size_t{1} << bits) - 256; }

  /// About how many codes a token spares all the strings: one for each use. A pair was noticed because this sample
  /// happened to be rich in it, while a token of the table has also been seen in another.
  double saved_codes(const TokenCandidate& candidate) const {
    return scale_ * (candidate.count + (candidate.is_new ? -0.5 : 0.25));
  }

  /// The widest codes that come within `tolerance` of the fewest bytes, each width being filled with the best
  /// candidates.
  unsigned best_code_bits(const TokenCounts& counts, std::span<const RankedCandidate> ranking, double tolerance) const {
    const double present_codes = scale_ * counts.code_count;
    double codes = present_codes;
    for (const TokenCandidate& candidate : counts.candidates) {
      if (!candidate.is_new && candidate.token.length() > 1) codes += saved_codes(candidate);
    }

    unsigned best = kMinCodeBits;
    double least_bytes = std::numeric_limits<double>::infinity();
    uint64_t table_bytes = 0;
    size_t taken = 0;
    for (unsigned bits = kMinCodeBits; bits <= kMaxCodeBits; ++bits) {
      for (; taken < std::min(ranking.size(), room_for_merged(bits)); ++taken) {
        codes -= saved_codes(*ranking[taken].candidate);
        table_bytes += stored_bytes(ranking[taken].candidate->token);
      }
      // Pairs overlap, so their savings do not add up: at best they halve the codes.
      const double bytes = std::max(codes, present_codes / 2) * bits / 8 + table_bytes;
      if (bytes < tolerance * least_bytes) best = bits;
      least_bytes = std::min(least_bytes, bytes);
      if (taken == ranking.size()) break;
    }
    return best;
  }

  bool is_text_;
  std::vector<Token> tokens_ = with_single_bytes({});
  unsigned code_bits_ = kMinCodeBits;
  double scale_ = 1;  // From the round's sample to all the strings.
};

}  // namespace

struct OnPairTable::State {
  explicit State(std::span<const Token> table) : trie(table) {
    Vector<uint8_t> bytes;
    bytes.reserve(table.size() * Token::kMaxLength);
    offsets.reserve(table.size() + 1);
    offsets.push_back(0);
    for (const Token& token : table) {
      std::memcpy(bytes.extend(token.length()), token.data(), Token::kMaxLength);
      offsets.push_back(static_cast<uint32_t>(bytes.size()));
    }
    bytes.extend(Token::kMaxLength - table.back().length());  // The last token's own zeros.
    tokens = bytes.finish();
  }

  TokenTrie trie;
  Buffer tokens;
  Vector<uint32_t> offsets;
};

OnPairTable OnPairTable::train(const Column& strings, bool is_text) {
  return OnPairTable(std::make_shared<State>(Trainer(is_text).train(strings)));
}

const Buffer& OnPairTable::tokens() const { return state_->tokens; }
std::span<const uint32_t> OnPairTable::token_offsets() const { return state_->offsets; }

uint64_t OnPairTable::estimate_bytes(const Column& strings) const {
  const StringSample sample = StringSampler(strings).draw(kEstimateSampleBytes);
  const uint64_t code_count = sample.extrapolate(compress(sample.strings).codes.size());
  return tokens().size() + token_count() * kOffsetBytes + code_count * code_bits(token_count()) / 8;
}

CodedStrings<uint16_t> OnPairTable::compress(const Column& strings) const {
  return parse_greedily<uint16_t>(strings, state_->trie);
}

}  // namespace tailrace
