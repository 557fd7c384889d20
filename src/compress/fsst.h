// FSST: up to 255 symbols of up to 8 bytes, a code of one byte for each, and an escape for any other byte.
#pragma once

#include <memory>

#include "array/column.h"
#include "compress/coded_strings.h"

namespace tailrace {

/// An immutable table that can compress any strings. Copies share it, and are safe to use from any thread.
/// Tables and codes depend on the values alone: not on their layout, nor on the CPU.
///
/// Columns hold strings or binary values in any layout but a dictionary, and at most kMaxCodedBytes of them.
class FsstTable {
 public:
  /// Learns from a sample of the valid rows, of which there may be none.
  static FsstTable train(const Column& strings);

  /// The first two buffers of a stored array: eight bytes for each symbol, and one for each length.
  const Buffer& symbols() const;
  const Buffer& symbol_lengths() const;

  /// About how many bytes the table and the codes of these strings take, going by a small sample.
  uint64_t estimate_bytes(const Column& strings) const;

  CodedStrings<uint8_t> compress(const Column& strings) const;

 private:
  struct State;
  explicit FsstTable(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

}  // namespace tailrace
