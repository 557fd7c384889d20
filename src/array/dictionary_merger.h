#pragma once

#include <memory>

#include "array/builder.h"
#include "array/distinct_values.h"

namespace tailrace {

/// Gathers the distinct values of any type as the entries of one dictionary, in the order in which they are first met.
class DictionaryMerger {
 public:
  /// The entries are built in the form of `entries`, which is nullable and no dictionary.
  explicit DictionaryMerger(Field entries);
  DictionaryMerger(const DictionaryMerger&) = delete;
  DictionaryMerger& operator=(const DictionaryMerger&) = delete;

  /// Writes a code for each of the rows. Those whose bit is clear in `valid`, which may have no bytes, are not read;
  /// they get code 0, and add no entry. The other rows must not be null.
  void add(const Array& values, const Selection& rows, BitView valid, uint32_t* codes);

  uint64_t size() const { return distinct_.size(); }

  /// Can be called once.
  Column finish() { return builder_->finish(); }

 private:
  Field entries_;
  Field working_;
  DistinctValues distinct_;
  std::unique_ptr<Builder> builder_;
};

/// Whether `count` entries can be told apart by codes of this type.
bool codes_can_index(NumberType codes, uint64_t count);

/// Codes as a buffer of the given type, which can hold each of them.
Buffer narrow_codes(Vector<uint32_t> codes, NumberType type);

}  // namespace tailrace
