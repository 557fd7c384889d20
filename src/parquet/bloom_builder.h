// The Bloom filter of one column chunk.
#pragma once

#include "array/column.h"
#include "parquet/schema.h"
#include "scan/bloom_filter.h"

namespace tailrace::parquet {

class BloomBuilder {
 public:
  /// `leaf` must outlive it.
  explicit BloomBuilder(const Leaf& leaf) : leaf_(leaf) {}

  /// Takes what to_physical() gives.
  void add(const Column& values);

  uint64_t buffered_bytes() const { return hashes_.held_bytes(); }

  /// The filter as it is stored, with its header.
  Buffer finish();

 private:
  void add_value(std::string_view plain);
  void add_equal_floats(std::string_view plain);

  const Leaf& leaf_;
  DistinctHashes hashes_;
};

}  // namespace tailrace::parquet
