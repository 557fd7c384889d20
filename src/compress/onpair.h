// OnPair: a sorted table of tokens of up to 16 bytes, among them every single byte, so that nothing is escaped.
#pragma once

#include <memory>
#include <span>

#include "array/column.h"
#include "compress/coded_strings.h"

namespace tailrace {

/// An immutable table that can compress any strings. Copies share it, and are safe to use from any thread.
/// Tables and codes depend on the values alone: not on their layout, nor on the CPU.
///
/// Columns hold strings or binary values in any layout but a dictionary, and at most kMaxCodedBytes of them.
class OnPairTable {
 public:
  /// Learns from a sample of the valid rows, of which there may be none. Every stored array carries the table, so it
  /// gets the size that pays best for arrays as large as this one. A table for text suits any bytes, but UTF-8 best.
  static OnPairTable train(const Column& strings, bool is_text);

  uint32_t token_count() const { return static_cast<uint32_t>(token_offsets().size() - 1); }

  /// The tokens end to end, padded as a stored array needs, and where each starts and the last one ends.
  const Buffer& tokens() const;
  std::span<const uint32_t> token_offsets() const;

  /// About how many bytes the table and the bit-packed codes of these strings take, going by a small sample.
  uint64_t estimate_bytes(const Column& strings) const;

  CodedStrings<uint16_t> compress(const Column& strings) const;

 private:
  struct State;
  explicit OnPairTable(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

}  // namespace tailrace
