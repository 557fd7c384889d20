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
  /// Expands the `count` codes of a block's rows to fill `out` exactly, or throws. Returns true if the bytes are known
  /// to be ASCII. `scratch` lasts between calls.
  virtual bool expand(Offsets::Block& rows, uint64_t count, std::span<std::byte> out,
                      Vector<std::byte>& scratch) const = 0;

  /// Positions among `codes`, in order, of which every occurrence of `needle` has one. Nothing if the encoding cannot
  /// tell, or if there are over `most`.
  virtual std::optional<Vector<uint64_t>> find_substring(std::string_view /*needle*/, RowRange /*codes*/,
                                                         uint64_t /*most*/) const {
    return std::nullopt;
  }

  [[noreturn]] void reject_lengths() const { reject("the codes do not expand to the stored lengths"); }

 private:
  std::optional<Bitmap> may_pass(const ValueTest& test, const Selection& rows) const;
  std::optional<Bitmap> may_contain(std::string_view needle, RowRange rows) const;

  ArrayPtr lengths_;
  Offsets code_offsets_;
  ArrayPtr validity_;
  unsigned longest_symbol_;
};

}  // namespace tailrace
