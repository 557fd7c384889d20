// One leaf of one row group, from its entries to its pages.
#pragma once

#include "parquet/bloom_builder.h"
#include "parquet/dictionary_encoder.h"
#include "parquet/levels.h"
#include "parquet/page_store.h"

namespace tailrace::parquet {

/// Cuts the entries of one leaf in one row group into pages, and decides whether they use a dictionary.
///
/// A page ends before the row that would take it past a limit, and a dictionary before the row that would overfill it.
/// So it makes no difference how the rows are divided among calls, but for the first, which serves as a sample.
class ChunkWriter {
 public:
  /// The arguments are as for its PageStore.
  ChunkWriter(const Leaf& leaf, const Options& options, SubtaskQueue& page_tasks);

  /// `column` has the leaf's form, or is a dictionary of it with 32-bit codes.
  void append(const Entries& entries, const Column& column);

  /// Whether codes would save it any work.
  bool wants_codes() const { return dictionary_ && !direct_; }

  /// About how many bytes it holds.
  uint64_t buffered_bytes() const;

  EncodedChunk finish();

 private:
  ValueEncoder& encoder();
  Column flat_values(const Column& column, BitView present) const;
  uint64_t start_dictionary_mini_batch(const Column& column, BitView present);
  void leave_dictionary();
  void write_rows(const Entries& entries, uint64_t begin, uint64_t end);
  uint64_t end_of_fitting_rows(const Entries& entries, uint64_t begin, uint64_t end);
  void add_to_page(const Entries& entries, uint64_t begin, uint64_t end);
  void finish_page();

  const Leaf& leaf_;
  const Options& options_;
  bool awaits_sample_;
  std::optional<DictionaryEncoder> dictionary_;
  std::unique_ptr<DirectEncoder> direct_;  // Takes over from the dictionary, if there is one.
  std::optional<BloomBuilder> bloom_;

  PageStore::DataPage page_;
  Vector<uint8_t> repetition_;
  Vector<uint8_t> definition_;
  PageStore store_;
};

}  // namespace tailrace::parquet
