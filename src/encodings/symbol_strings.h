#pragma once

#include "array/bytes_builder.h"
#include "array/offsets.h"
#include "encodings/node.h"

namespace tailrace {

/// The base of FSST and OnPair: strings as codes that each stand for a few bytes, with each string's length beside
/// them. The codes of many rows are expanded in one call, straight into the destination, and the lengths then cut them
/// apart.
class SymbolStringsArray : public Array {
 public:
  struct Parts {
    ArrayPtr lengths;
    ArrayPtr code_offsets;
    uint64_t code_count;
    ArrayPtr validity;
  };

  /// One code stands for at most `longest_symbol` bytes.
  SymbolStringsArray(const char* encoding, const Node& node, Parts parts, unsigned longest_symbol);

  Bitmap validity(const Selection& rows) const final;
  void append_values(const Selection& rows, Builder& out) const final;
  uint64_t variable_bytes(const Selection& rows, Measure measure) const final;
  Bitmap test(const ValueTest& test, const Selection& rows) const final;

 protected:
  /// The codes of from 1 to kBlockRows rows.
  struct Codes {
    RowRange span;  ///< From the first to the last, which are under 2^31 apart unless they all are wanted.
    uint64_t count;
    std::span<const uint32_t> starts;  ///< Of each row, from the start of the span. Empty if all of it is wanted.
    std::span<const uint32_t> counts;
  };

  /// Fills `out` exactly, or throws. Returns true if the bytes are known to be ASCII. `scratch` lasts between calls.
  virtual bool expand(const Codes& codes, std::span<std::byte> out, Vector<std::byte>& scratch) const = 0;

  [[noreturn]] void reject_lengths() const { reject("the codes do not expand to the stored lengths"); }

 private:
  void append_block(const Selection& rows, std::span<const uint32_t> lengths, BytesBuilder& out,
                    Vector<std::byte>& scratch) const;

  ArrayPtr lengths_;
  Offsets code_offsets_;
  ArrayPtr validity_;
  unsigned longest_symbol_;
};

}  // namespace tailrace
