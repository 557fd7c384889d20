// One column of one row group, from lazy arrays to chunks.
#pragma once

#include <deque>

#include "array/array.h"
#include "parquet/chunk_writer.h"
#include "run/scheduler.h"

namespace tailrace::parquet {

/// Encodes one top-level column of one row group, as a chunk for each of its leaves. It decodes a mini-batch of rows at
/// a time, small enough to stay in cache until it has been encoded. Errors name the column.
class ColumnWriter {
 public:
  /// All must outlive it.
  ColumnWriter(const Schema& schema, const TopColumn& column, const Options& options, Scheduler& scheduler);

  void append(const Array& array);

  /// About how many bytes it holds.
  uint64_t buffered_bytes() const;

  std::vector<EncodedChunk> finish();

 private:
  uint64_t sample_rows(const Array& array) const;
  Column read_mini_batch(const Array& array, RowRange rows) const;
  void append_mini_batch(const Column& mini_batch);

  const Field& field_;
  std::span<const Leaf> leaves_;
  const Scheduler& scheduler_;
  uint64_t mini_batch_bytes_;
  std::deque<ChunkWriter> chunks_;
  bool has_rows_ = false;
  SubtaskQueue page_tasks_;  // Last, since its tasks refer to the chunks.
};

}  // namespace tailrace::parquet
