// Strings as one-byte codes for up to 255 symbols of up to 8 bytes. The code 255 escapes the byte after it.
//   Buffers: symbols, padded to 8 bytes; their lengths; codes. Children: lengths, offsets into the codes, [validity].
// Releases before 0.59 have no third buffer. Their children are the codes, as a vortex.varbin, and the lengths.
#include "base/lazy.h"
#include "encodings/serialize.h"
#include "encodings/symbol_strings.h"
#include "encodings/varbin.h"
#include "kernels/symbols.h"

namespace tailrace {
namespace {

enum FsstField : uint64_t { kFsstLengthType = 1, kFsstCodeOffsetType = 2 };

class FsstArray final : public SymbolStringsArray {
 public:
  FsstArray(const Node& node, Parts parts, StoredBytes codes)
      : SymbolStringsArray("vortex.fsst", node, std::move(parts), 8),
        symbols_(node.buffer(0)),
        symbol_lengths_(node.buffer(1)),
        codes_(std::move(codes)) {
    if (symbol_lengths_.size() > 255 || symbols_.size() != 8 * symbol_lengths_.size()) {
      node.reject("found {} bytes of symbols and {} lengths, expected 8 for each of up to 255", symbols_.size(),
                  symbol_lengths_.size());
    }
  }

 private:
  const kernels::FsstSymbols& table() const {
    return *table_.get([&] {
      const Buffer lengths = symbol_lengths_.all();
      for (const uint8_t length : lengths.as<uint8_t>()) {
        if (length < 1 || length > 8) reject("expected symbols of 1 to 8 bytes, found one of {}", length);
      }
      return std::make_unique<kernels::FsstSymbols>(symbols_.all().span(), lengths.span());
    });
  }

  ByteSpan gather(const Offsets::Block& rows, uint64_t count, Vector<std::byte>& scratch) const {
    if (count == rows.span.size()) return codes_.read(rows.span.begin, count);
    copy_extents(codes_, rows, count, scratch.room_for(count));
    return {scratch.data(), count};
  }

  bool expand(Offsets::Block& rows, uint64_t count, std::span<std::byte> out,
              Vector<std::byte>& scratch) const override {
    const kernels::Expansion result = kernels::expand_fsst(table(), gather(rows, count, scratch), out);
    if (result == kernels::Expansion::kUnknownCode) reject("a code is past the {} symbols", symbol_lengths_.size());
    if (result == kernels::Expansion::kWrongSize) reject_lengths();
    return result == kernels::Expansion::kAscii;
  }

  StoredBytes symbols_;
  StoredBytes symbol_lengths_;
  StoredBytes codes_;
  Lazy<std::unique_ptr<kernels::FsstSymbols>> table_;
};

ArrayPtr parse_with_code_buffer(const Node& node) {
  FsstArray::Parts parts{.validity = node.expect_with_validity(3, 2)};
  parts.lengths = node.child(0, node.integer_type(kFsstLengthType), node.size());
  parts.code_offsets = node.child(1, node.integer_type(kFsstCodeOffsetType), node.size() + 1);
  const StoredBytes& codes = node.buffer(2);
  parts.code_count = codes.size();
  return std::make_shared<FsstArray>(node, std::move(parts), codes);
}

/// The form before release 0.59, in which a vortex.varbin has the codes, their offsets and the validity.
ArrayPtr parse_with_code_child(const Node& node) {
  const Node varbin = node.child_node(0, binary_type(node.type()->nullable), node.size());
  node.expect(2, 2);
  if (varbin.stored().id != "vortex.varbin") {
    node.reject("expected codes in a vortex.varbin, found {}", varbin.stored().id);
  }
  FsstArray::Parts parts{.validity = varbin.expect_with_validity(1, 1)};
  parts.lengths = node.child(1, node.integer_type(kFsstLengthType), node.size());
  parts.code_offsets = varbin.child(0, varbin.integer_type(kVarBinOffsetType), node.size() + 1);
  const StoredBytes& codes = varbin.buffer(0);
  parts.code_count = codes.size();
  return std::make_shared<FsstArray>(node, std::move(parts), codes);
}

ArrayPtr parse_fsst(const Node& node) {
  return node.buffer_count() == 2 ? parse_with_code_child(node) : parse_with_code_buffer(node);
}

}  // namespace

extern const Encoding kFsstEncoding{"vortex.fsst", parse_fsst};

StoredNode store_fsst(Buffer symbols, Buffer symbol_lengths, Buffer codes, StoredIntegers lengths,
                      StoredIntegers code_offsets, StoredValidity validity) {
  ProtoWriter metadata;
  metadata.integer(kFsstLengthType, lengths.type_code()).integer(kFsstCodeOffsetType, code_offsets.type_code());
  NodeWriter node(kFsstEncoding.id, metadata.finish());
  node.buffer(std::move(symbols), 8).buffer(std::move(symbol_lengths)).buffer(std::move(codes));
  return node.child(std::move(lengths.node)).child(std::move(code_offsets.node)).child(std::move(validity)).finish();
}

}  // namespace tailrace
