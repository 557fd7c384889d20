// Strings as one-byte codes for up to 255 symbols of up to 8 bytes. The code 255 escapes the byte after it.
//   Metadata: 1 the type of the lengths; 2 that of the offsets.
//   Buffers: symbols, padded to 8 bytes; their lengths; codes. Children: lengths, offsets into the codes, [validity].
// Releases before 0.59 have no third buffer. Their children are the codes, as a vortex.varbin, and the lengths.
#include "base/lazy.h"
#include "encodings/serialize.h"
#include "encodings/symbol_strings.h"
#include "kernels/symbols.h"

namespace tailrace {
namespace {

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

ArrayPtr parse_fsst(const Node& node) {
  const bool is_old = node.buffer_count() == 2;
  // The node that has the codes, their offsets and the validity.
  const Node holder = is_old ? node.child_node(0, binary_type(node.type()->nullable), node.size()) : node;
  if (is_old) {
    node.expect(2, 2);
    if (holder.stored().id != "vortex.varbin") {
      node.reject("expected codes in a vortex.varbin, found {}", holder.stored().id);
    }
  }
  FsstArray::Parts parts{.validity = is_old ? holder.expect_with_validity(1, 1) : holder.expect_with_validity(3, 2)};
  parts.lengths = node.child(is_old ? 1 : 0, node.integer_type(1), node.size());
  parts.code_offsets = holder.child(is_old ? 0 : 1, holder.integer_type(is_old ? 1 : 2), node.size() + 1);
  const StoredBytes& codes = holder.buffer(is_old ? 0 : 2);
  parts.code_count = codes.size();
  return std::make_shared<FsstArray>(node, std::move(parts), codes);
}

}  // namespace

extern const Encoding kFsstEncoding{"vortex.fsst", parse_fsst};

StoredNode store_fsst(Buffer symbols, Buffer symbol_lengths, Buffer codes, StoredIntegers lengths,
                      StoredIntegers code_offsets, StoredValidity validity) {
  NodeWriter node(kFsstEncoding.id,
                  ProtoWriter().integer(1, lengths.type_code()).integer(2, code_offsets.type_code()).finish());
  node.buffer(std::move(symbols), 8).buffer(std::move(symbol_lengths)).buffer(std::move(codes));
  return node.child(std::move(lengths.node)).child(std::move(code_offsets.node)).child(std::move(validity)).finish();
}

}  // namespace tailrace
