#include "parquet/column_writer.h"

namespace tailrace::parquet {
namespace {

constexpr uint64_t kMiniBatchRows = 16'384;

/// The decoded bytes of a mini-batch: this for each leaf, up to a total.
constexpr uint64_t kMiniBatchBytesPerLeaf = kMiB;
constexpr uint64_t kMiniBatchBytes = 16 * kMiB;

/// A sample that rules a dictionary out has been hashed in vain, so it gets only this part of those bytes.
constexpr uint64_t kSamplesPerMiniBatch = 4;

/// Halves the rows until they fit, or are one.
uint64_t rows_within(uint64_t bytes, const Array& array, RowRange rows, Measure measure) {
  while (rows.size() > 1 && decoded_bytes(array, rows, measure) > bytes) rows.end = rows.begin + rows.size() / 2;
  return rows.size();
}

}  // namespace

ColumnWriter::ColumnWriter(const Schema& schema, const TopColumn& column, const Options& options, Scheduler& scheduler)
    : field_(column.field),
      leaves_(std::span(schema.leaves).subspan(column.first_leaf, column.leaf_count)),
      scheduler_(scheduler),
      mini_batch_bytes_(std::min(kMiniBatchBytes, kMiniBatchBytesPerLeaf * leaves_.size())),
      page_tasks_(scheduler) {
  for (const Leaf& leaf : leaves_) chunks_.emplace_back(leaf, options, page_tasks_);
}

void ColumnWriter::append(const Array& array) {
  uint64_t most_rows = kMiniBatchRows;
  for (uint64_t begin = 0; begin < array.size();) {
    scheduler_.check_cancelled();
    uint64_t rows = 0;
    at_column(field_.name, [&] {
      // Within one chunk, buffers can be borrowed and codes have one dictionary.
      const RowRange wanted{begin, std::min(array.chunk_end(begin), begin + most_rows)};
      rows = has_rows_ ? rows_within(mini_batch_bytes_, array, wanted, Measure::kAtMost) : sample_rows(array);
      append_mini_batch(read_mini_batch(array, {begin, begin + rows}));
    });
    has_rows_ = true;
    begin += rows;
    most_rows = std::min(kMiniBatchRows, 4 * rows);
  }
  at_column(field_.name, [&] { page_tasks_.commit_all(); });
}

uint64_t ColumnWriter::buffered_bytes() const {
  uint64_t bytes = 0;
  for (const ChunkWriter& chunk : chunks_) bytes += chunk.buffered_bytes();
  return bytes;
}

std::vector<EncodedChunk> ColumnWriter::finish() {
  std::vector<EncodedChunk> encoded;
  encoded.reserve(leaves_.size());
  for (const Leaf& leaf : leaves_) {
    encoded.push_back(at_column(leaf.name, [&] { return chunks_.front().finish(); }));
    chunks_.pop_front();
  }
  return encoded;
}

/// The first mini-batch decides on dictionaries, so only the values may tell where it ends.
uint64_t ColumnWriter::sample_rows(const Array& array) const {
  // Rows of several batches would merge their declared dictionaries, and lose the order of the entries.
  const auto is_declared = [](const Leaf& leaf) { return leaf.declared_dictionary.has_value(); };
  if (std::ranges::any_of(leaves_, is_declared) || std::ranges::none_of(leaves_, &Leaf::tries_dictionary)) return 1;
  return rows_within(mini_batch_bytes_ / kSamplesPerMiniBatch, array, {0, std::min(array.size(), kMiniBatchRows)},
                     Measure::kExact);
}

Column ColumnWriter::read_mini_batch(const Array& array, RowRange rows) const {
  const Shape shape = field_.type->shape();
  if ((shape == Shape::kFixed || shape == Shape::kBytes) && chunks_.front().wants_codes()) {
    if (std::optional<Coded> coded = array.coded(rows, leaves_.front().field)) {
      const uint64_t null_count = coded->validity.size() - coded->validity.view().count_set();
      return {.size = rows.size(),
              .null_count = null_count,
              .validity = null_count == 0 ? Buffer() : coded->validity.finish(),
              .values = coded->codes.finish(),
              .dictionary = std::move(coded->dictionary)};
    }
  }
  return decode(array, rows, field_);
}

void ColumnWriter::append_mini_batch(const Column& mini_batch) {
  auto chunk = chunks_.begin();
  for_each_leaf(field_, mini_batch,
                [&](const Entries& entries, const Column& leaf) { (chunk++)->append(entries, leaf); });
}

}  // namespace tailrace::parquet
