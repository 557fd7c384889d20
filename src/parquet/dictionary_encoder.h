// RLE_DICTIONARY, and the test of whether it pays.
#pragma once

#include <functional>

#include "array/distinct_values.h"
#include "parquet/value_encoder.h"

namespace tailrace::parquet {

/// Keeps a chunk's dictionary, and encodes values as codes into it. Entries are numbered in the order in which they are
/// first used, so the result is the same whether values come flat or as codes into other dictionaries.
class DictionaryEncoder final : public ValueEncoder {
 public:
  explicit DictionaryEncoder(const Leaf& leaf);

  /// Starts a mini-batch with a column from to_physical(). Returns how many of the values have a code: all, unless the
  /// dictionary has filled up.
  uint64_t start_mini_batch(const Column& values);

  /// The same for codes into `source`. Each of its entries is looked up once, however many rows use it.
  uint64_t start_mini_batch(const Dictionary& source, std::span<const uint32_t> source_codes);

  /// Whether the first mini-batch, of `count` values, suggests that a dictionary will make the chunk smaller.
  /// `values` gives them as to_physical() does, if they are needed.
  bool pays_for(uint64_t count, const std::function<Column()>& values) const;

  uint64_t fitting(uint64_t count, uint64_t page_bytes) const override;
  void take(uint64_t count) override;
  Encoding finish_page(PageBody& body, Bounds& bounds) override;
  uint64_t buffered_bytes() const override { return plain_bytes() + page_.bytes().size(); }

  /// Whether any page has had a code, and so needs the dictionary.
  bool is_used() const { return is_used_; }
  uint32_t size() const { return entries_.size(); }
  void write_entries(PageBody& body) const;

 private:
  uint64_t plain_bytes() const;
  uint64_t find_codes(const Column& values, uint32_t* codes);
  void start_source(const Dictionary& source);
  void map_entries(const Dictionary& source, std::span<const uint32_t> indices);
  void find_page_bounds(uint32_t greatest_code, Bounds& bounds) const;
  Bounds bounds_of(std::span<const uint32_t> codes) const;

  const Leaf& leaf_;
  DistinctValues entries_;
  bool is_used_ = false;

  std::optional<uint64_t> source_id_;
  Vector<uint32_t> source_map_;  // Our code for each entry of that dictionary, if it has been used.

  Vector<uint32_t> mini_batch_;
  uint64_t next_ = 0;
  Vector<uint32_t> page_;
};

}  // namespace tailrace::parquet
