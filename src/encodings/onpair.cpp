// Strings as codes for up to 65,536 tokens of up to 16 bytes. Nothing is escaped.
//   One buffer: the tokens, reaching 16 bytes past the start of the last.
//   Children: offsets of the tokens, codes, offsets into the codes, lengths, [validity].
#include "base/lazy.h"
#include "base/search.h"
#include "encodings/serialize.h"
#include "encodings/symbol_strings.h"
#include "kernels/integers.h"
#include "kernels/strings.h"
#include "kernels/symbols.h"
#include "kernels/token_search.h"

namespace tailrace {
namespace {

enum OnPairField : uint64_t {
  kOnPairLengthType = 1,
  kOnPairTokenCount = 3,
  kOnPairCodeCount = 4,
  kOnPairTokenOffsetType = 5,
  kOnPairCodeType = 6,
  kOnPairCodeOffsetType = 7
};

constexpr unsigned kLongestToken = 16;
constexpr uint64_t kMostTokens = 65'536;

SymbolStringsArray::Parts parse_parts(const Node& node) {
  SymbolStringsArray::Parts parts{.code_count = node.count(kOnPairCodeCount),
                                  .validity = node.expect_with_validity(1, 4)};
  parts.code_offsets = node.child(2, node.integer_type(kOnPairCodeOffsetType), node.size() + 1);
  parts.lengths = node.child(3, node.integer_type(kOnPairLengthType), node.size());
  return parts;
}

class OnPairArray final : public SymbolStringsArray {
 public:
  explicit OnPairArray(const Node& node)
      : SymbolStringsArray("vortex.onpair", node, parse_parts(node), kLongestToken),
        token_count_(node.count(kOnPairTokenCount)),
        tokens_(node.buffer(0)),
        token_offsets_(node.child(0, node.integer_type(kOnPairTokenOffsetType), token_count_ + 1)),
        codes_(node.child(1, node.integer_type(kOnPairCodeType), node.count(kOnPairCodeCount))) {
    if (token_count_ < 1 || token_count_ > kMostTokens) {
      node.reject("expected 1 to {} tokens, found {}", kMostTokens, token_count_);
    }
  }

 private:
  struct Table {
    Vector<std::byte> padded;  // To 16 bytes each.
    Vector<uint8_t> lengths;
    uint64_t ascii_tokens;  // How many come before the first that is not ASCII. Writers sort them, so most do.
  };

  Table make_table() const {
    Vector<uint32_t> offsets(token_count_ + 1);
    read_indices(*token_offsets_, token_offsets_->all_rows(), offsets.data());
    Vector<uint8_t> lengths(token_count_);
    uint32_t longest_less_one = offsets[0] == 0 ? 0 : UINT32_MAX;
    for (size_t i = 0; i < lengths.size(); ++i) {
      const uint32_t length = offsets[i + 1] - offsets[i];
      longest_less_one |= length - 1;
      lengths[i] = length;
    }
    if (longest_less_one >= kLongestToken) {
      reject("the tokens should start at 0 and have 1 to {} bytes each", kLongestToken);
    }
    const uint64_t bytes = offsets[token_count_ - 1] + kLongestToken;
    if (tokens_.size() < bytes) reject("expected {} bytes of padded tokens, found {}", bytes, tokens_.size());
    const ByteSpan tokens = tokens_.read(0, bytes);
    Vector<std::byte> padded(token_count_ * kLongestToken);
    for (size_t i = 0; i < lengths.size(); ++i) {
      std::memcpy(&padded[i * kLongestToken], &tokens[offsets[i]], kLongestToken);
    }
    const uint64_t ascii_bytes = kernels::count_ascii(tokens);
    return {std::move(padded), std::move(lengths), count_below<uint32_t>(offsets, ascii_bytes + 1) - 1};
  }

  /// Every code that it gives is a token's. Returns the greatest.
  uint64_t read_codes(const Selection& positions, uint16_t* codes) const {
    uint64_t greatest = 0;
    if (is_unsigned(codes_->type()->number) && codes_->type()->width() <= sizeof(uint16_t)) {
      read_resized(*codes_, positions, codes);
      greatest = kernels::find_extremes(codes, positions.size(), sizeof(uint16_t), false).max;
    } else {
      Vector<uint32_t> wide(positions.size());
      read_indices(*codes_, positions, wide.data());
      greatest = kernels::find_extremes(wide.data(), wide.size(), sizeof(uint32_t), false).max;
      kernels::resize_integers(wide.data(), sizeof(uint32_t), false, wide.size(), codes, sizeof(uint16_t));
    }
    if (greatest >= token_count_) reject("found the code {}, but there are {} tokens", greatest, token_count_);
    return greatest;
  }

  struct Codes {
    std::span<const uint16_t> values;
    uint64_t bound = 0;  // None is greater.
  };

  Codes gather(Offsets::Block& rows, uint64_t count, Vector<std::byte>& scratch) const {
    // Below this share of the codes, picking them one by one costs less than unpacking all.
    constexpr uint64_t kSparse = 16;
    const uint64_t spanned = rows.span.size();
    if (count < spanned / kSparse) {
      Vector<uint32_t> positions(count);
      uint32_t* next = positions.data();
      for (size_t i = 0; i < rows.count; ++i) {
        for (uint32_t k = 0; k < rows.sizes[i]; ++k) *next++ = rows.starts[i] + k;
      }
      auto* codes = reinterpret_cast<uint16_t*>(scratch.room_for(count * sizeof(uint16_t)));
      return {{codes, count}, read_codes(Selection::from_offsets(rows.span.begin, std::move(positions)), codes)};
    }
    auto* all = reinterpret_cast<uint16_t*>(scratch.room_for((spanned + count) * sizeof(uint16_t)));
    const uint64_t bound = read_codes(rows.span, all);
    if (count == spanned) return {{all, count}, bound};
    // Each row's codes are then copied as a string of twice as many bytes.
    for (size_t i = 0; i < rows.count; ++i) rows.starts[i] *= 2;
    for (size_t i = 0; i < rows.count; ++i) rows.sizes[i] *= 2;
    kernels::copy_strings(std::as_bytes(std::span(all, spanned)), rows.starts, rows.size_span(),
                          reinterpret_cast<std::byte*>(all + spanned));
    return {{all + spanned, count}, bound};
  }

  bool expand(Offsets::Block& rows, uint64_t count, std::span<std::byte> out,
              Vector<std::byte>& scratch) const override {
    const Table& table = table_.get([&] { return make_table(); });
    const Codes codes = count == 0 ? Codes() : gather(rows, count, scratch);
    if (kernels::expand_tokens(table.padded.data(), table.lengths.data(), codes.values, out) != out.size()) {
      reject_lengths();
    }
    return codes.bound < table.ascii_tokens;
  }

  std::optional<Vector<uint64_t>> find_substring(std::string_view needle, RowRange span, uint64_t most) const override {
    const Table& table = table_.get([&] { return make_table(); });
    Vector<uint32_t> steps(token_count_);
    kernels::TokenSearch search(table.padded.data(), table.lengths, needle, steps.data());
    Vector<uint64_t> suspects;
    alignas(64) uint16_t codes[kBlockRows];
    for_each_aligned_block(span, [&](const Selection& block, uint64_t) {
      if (suspects.size() > most) return;
      read_codes(block, codes);
      uint64_t ends[kBlockRows / 64];
      search.mark_ends({codes, block.size()}, ends);
      BitView(ends, 0, block.size()).for_each(true, [&](uint64_t i) { suspects.push_back(block[i]); });
    });
    return suspects.size() > most ? std::nullopt : std::optional(std::move(suspects));
  }

  uint64_t token_count_;
  StoredBytes tokens_;
  ArrayPtr token_offsets_;
  ArrayPtr codes_;
  Lazy<Table> table_;
};

}  // namespace

extern const Encoding kOnPairEncoding{"vortex.onpair", parse_as<OnPairArray>};

StoredNode store_onpair(OnPairParts parts, StoredValidity validity) {
  ProtoWriter metadata;
  metadata.integer(kOnPairLengthType, parts.lengths.type_code())
      .integer(kOnPairTokenCount, parts.token_count)
      .integer(kOnPairCodeCount, parts.code_count);
  metadata.integer(kOnPairTokenOffsetType, parts.token_offsets.type_code())
      .integer(kOnPairCodeType, parts.codes.type_code())
      .integer(kOnPairCodeOffsetType, parts.code_offsets.type_code());
  NodeWriter node(kOnPairEncoding.id, metadata.finish());
  node.buffer(std::move(parts.tokens)).child(std::move(parts.token_offsets.node)).child(std::move(parts.codes.node));
  return node.child(std::move(parts.code_offsets.node))
      .child(std::move(parts.lengths.node))
      .child(std::move(validity))
      .finish();
}

}  // namespace tailrace
