#include "compress/strings.h"

#include "codecs/zstd.h"
#include "compress/booleans.h"
#include "compress/numbers.h"
#include "compress/string_sample.h"

namespace tailrace {
namespace {

/// Below these sizes a scheme cannot repay its table or frame, or the time that training takes.
constexpr uint64_t kZstdLeastBytes = 256;
constexpr uint64_t kFsstLeastBytes = 2 * kKiB;
constexpr uint64_t kOnPairLeastBytes = 32 * kKiB;

/// Plain strings are read in place, so others have to be this much smaller.
constexpr double kLeastStringGain = 1.1;

/// A table is kept for later chunks until it does this much worse than on the strings that it learnt from.
constexpr double kMostDrift = 1.07;

/// What Pco usually leaves of OnPair's bit-packed codes.
constexpr double kPcoShareOfCodes = 0.93;

/// About what a row's length takes, and its offset: bit-packed, or by its difference in Pco.
constexpr double kLengthBytes = 0.7;
constexpr double kPackedOffsetBytes = 2;
constexpr double kPcoOffsetBytes = 0.4;

constexpr int kZstdLevel = 3;

/// A reader inflates a whole frame for any one of its values.
constexpr uint64_t kFrameValues = 8192;

Cascade for_offsets(Cascade cascade) { return cascade.without({Scheme::kDictionary, Scheme::kRle}); }

/// Whole blocks, as many as make the offsets within a piece come just short of a power of two.
uint64_t piece_rows(uint64_t rows, uint64_t codes) {
  constexpr double kSpread = 1.05;
  const auto bits_per_row = [&](uint64_t piece) {
    return std::bit_width(static_cast<uint64_t>(kSpread * codes * piece / rows)) + 4 * kNodeBits / piece;
  };
  return std::ranges::min({3 * kBlockRows, 4 * kBlockRows, 5 * kBlockRows}, {}, bits_per_row);
}

/// Offsets can take a third of a column of short strings. Each piece counts from its own start, which makes them
/// narrower, and costs a scan little: it finds the rows by their lengths.
StoredIntegers compress_code_offsets(Vector<uint32_t> code_offsets, Cascade cascade) {
  constexpr uint64_t kLeastRowsToTry = 16 * kBlockRows;
  const uint64_t size = code_offsets.size();
  if (size < kLeastRowsToTry || code_offsets.back() < size || cascade.allows(Scheme::kPco)) {
    return compress_indices(std::move(code_offsets), for_offsets(cascade));
  }
  const uint64_t most_rows = piece_rows(size, code_offsets.back());
  const Buffer offsets = code_offsets.finish();
  std::vector<StoredNode> pieces;
  Vector<uint64_t> ends(1, 0);
  while (ends.back() < size) {
    const uint64_t begin = ends.back();
    ends.push_back(std::min(begin + most_rows, size));
    const Buffer piece = offsets.slice(begin * sizeof(uint32_t), (ends.back() - begin) * sizeof(uint32_t));
    pieces.push_back(compress_numbers({NumberType::kU32, piece}, cascade.only({Scheme::kSequence, Scheme::kPacking})));
  }
  return {NumberType::kU32, store_chunked(ends.finish(), std::move(pieces))};
}

class StringCompressor {
 public:
  StringCompressor(const Column& strings, const Type& type, Cascade cascade)
      : strings_(strings),
        nullable_(type.nullable),
        is_text_(type.kind == Kind::kUtf8),
        cascade_(cascade),
        bytes_(string_bytes(strings)) {}

  StoredNode compress() {
    if (bytes_ < kZstdLeastBytes || bytes_ > kMaxCodedBytes) return store(StringChoice::Plain());
    std::optional<StringChoice>& choice = cascade_.choices().strings;
    if (!choice || !still_suits(*choice)) choice = choose();
    if (!choice) return store(StringChoice::Plain());
    return std::visit([&](const auto& method) { return store(method); }, choice->method);
  }

 private:
  bool still_suits(const StringChoice& choice) const {
    const auto suits = [&](const auto& table) {
      return table.estimate_bytes(strings_) <= kMostDrift * choice.ratio * bytes_;
    };
    if (const auto* table = std::get_if<FsstTable>(&choice.method)) return suits(*table);
    if (const auto* table = std::get_if<OnPairTable>(&choice.method)) return suits(*table);
    return true;
  }

  /// Nothing if the strings are too few to choose for others.
  std::optional<StringChoice> choose() {
    const bool is_compact = cascade_.allows(Scheme::kZstd);
    const double lengths_bytes = kLengthBytes * strings_.size + 3 * kNodeBytes;
    const double offsets_bytes = (is_compact ? kPcoOffsetBytes : kPackedOffsetBytes) * strings_.size;

    StringChoice best{StringChoice::Plain()};
    double best_bytes = (bytes_ + offsets_bytes) / kLeastStringGain;
    if (is_compact) {
      if (const double bytes = estimate_zstd(); bytes < best_bytes) {
        best = {StringChoice::Zstd()};
        best_bytes = bytes;
      }
    }
    const auto consider = [&](auto table, double share_kept) {
      const double coded_bytes = table.estimate_bytes(strings_);
      if (const double bytes = share_kept * coded_bytes + lengths_bytes + offsets_bytes; bytes < best_bytes) {
        best = {std::move(table), coded_bytes / bytes_};
        best_bytes = bytes;
      }
    };
    // A code stands for at most 16 bytes or 8, so no training is needed to see that Zstd has done better.
    if (cascade_.allows(Scheme::kOnPair) && bytes_ >= kOnPairLeastBytes && bytes_ / 16.0 + offsets_bytes < best_bytes) {
      consider(OnPairTable::train(strings_, is_text_), is_compact ? kPcoShareOfCodes : 1);
    }
    if (cascade_.allows(Scheme::kFsst) && bytes_ >= kFsstLeastBytes && bytes_ / 8.0 + offsets_bytes < best_bytes) {
      consider(FsstTable::train(strings_), 1);
    }
    if (bytes_ < kOnPairLeastBytes && std::holds_alternative<StringChoice::Plain>(best.method)) return std::nullopt;
    return best;
  }

  /// Goes by the first frame, which is kept.
  double estimate_zstd() {
    append_frame();
    const ZstdFrame& frame = frames_.front();
    const uint64_t inflated_bytes = bytes_ + sizeof(uint32_t) * (strings_.size - (nullable_ ? strings_.null_count : 0));
    return static_cast<double>(frame.compressed.size()) * inflated_bytes / frame.size;
  }

  /// A frame holds a length and the bytes of each row, but nothing for one that is stored as null.
  void append_frame() {
    inflated_.clear();
    uint64_t count = 0;
    visit_strings(strings_, [&](const auto& values) {
      for (; next_row_ < strings_.size && count < kFrameValues; ++next_row_) {
        const bool is_valid = strings_.is_valid(next_row_);
        if (!is_valid && nullable_) continue;
        const std::string_view value = is_valid ? values[next_row_] : std::string_view();
        std::byte* entry = inflated_.extend(sizeof(uint32_t) + value.size());
        tailrace::store(entry, static_cast<uint32_t>(value.size()));
        copy_bytes(entry + sizeof(uint32_t), value.data(), value.size());
        ++count;
      }
    });
    if (count == 0) return;
    Vector<std::byte> compressed;
    zstd_compress(inflated_.bytes(), kZstdLevel, compressed);
    // A copy, because the room for the worst case would be held until the frame is written.
    frames_.push_back({Buffer::copy_of(compressed.bytes()), inflated_.size(), count});
  }

  StoredNode store(StringChoice::Zstd) {
    while (next_row_ < strings_.size) append_frame();
    return store_zstd(frames_, validity());
  }

  StoredNode store(StringChoice::Plain) const {
    Vector<std::byte> bytes(bytes_);
    Vector<uint32_t> offsets(strings_.size + 1);
    offsets[0] = 0;
    visit_strings(strings_, [&](const auto& values) {
      for (uint64_t row = 0; row < strings_.size; ++row) {
        const std::string_view value = strings_.is_valid(row) ? values[row] : std::string_view();
        copy_bytes(bytes.data() + offsets[row], value.data(), value.size());
        offsets[row + 1] = offsets[row] + value.size();
      }
    });
    return store_varbin(bytes.finish(), compress_indices(std::move(offsets), for_offsets(cascade_.part(0))),
                        validity());
  }

  StoredNode store(const FsstTable& table) const {
    CodedStrings<uint8_t> coded = table.compress(strings_);
    return store_fsst(table.symbols(), table.symbol_lengths(), coded.codes.finish(),
                      compress_lengths(std::move(coded.lengths), cascade_.below(Scheme::kFsst, 0)),
                      compress_code_offsets(std::move(coded.code_offsets), cascade_.below(Scheme::kFsst, 1)),
                      validity());
  }

  StoredNode store(const OnPairTable& table) const {
    CodedStrings<uint16_t> coded = table.compress(strings_);
    const auto below = [&](uint32_t index) { return cascade_.below(Scheme::kOnPair, index); };
    const Numbers token_offsets{NumberType::kU32, Buffer::copy_of(std::as_bytes(table.token_offsets()))};
    const Numbers codes{NumberType::kU16, coded.codes.finish()};
    // The codes are what a reader spends its time on, so only a dictionary of the few in use may come between.
    const Schemes for_codes{Scheme::kPacking, Scheme::kPatches, Scheme::kDictionary, Scheme::kPco};
    return store_onpair({.tokens = table.tokens(),
                         .token_count = table.token_count(),
                         .token_offsets = compress_narrowed(token_offsets, below(0).only(kPositionSchemes)),
                         .code_count = codes.size(),
                         .codes = compress_narrowed(codes, below(1).only(for_codes)),
                         .code_offsets = compress_code_offsets(std::move(coded.code_offsets), below(2)),
                         .lengths = compress_lengths(std::move(coded.lengths), below(3))},
                        validity());
  }

  static StoredIntegers compress_lengths(Vector<uint32_t> lengths, Cascade cascade) {
    return compress_indices(std::move(lengths), cascade.without({Scheme::kRle}));
  }

  StoredValidity validity() const {
    return nullable_ ? compress_validity(strings_.valid_bits(), cascade_) : std::nullopt;
  }

  const Column& strings_;
  bool nullable_;
  bool is_text_;
  Cascade cascade_;
  uint64_t bytes_;

  std::vector<ZstdFrame> frames_;
  uint64_t next_row_ = 0;  // The first that is in no frame.
  Vector<std::byte> inflated_;
};

}  // namespace

StoredNode compress_strings(const Column& strings, const Type& type, Cascade cascade) {
  return StringCompressor(strings, type, cascade).compress();
}

}  // namespace tailrace
