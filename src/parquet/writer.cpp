// Row groups: where they end, and how their columns are encoded in parallel and written in order.
#include "parquet/writer.h"

#include "parquet/column_writer.h"
#include "scan/row_grouper.h"

namespace tailrace::parquet {
namespace {

constexpr uint64_t kDefaultRows = 262'144;

/// The decoded bytes of a slice. A wide table gets more, so that its chunks are still worth their metadata, and a
/// number of rows that was asked for gets the most.
constexpr uint64_t kSliceBytes = 64 * kMiB;
constexpr uint64_t kSliceBytesPerLeaf = 128 * kKiB;
constexpr uint64_t kMostSliceBytes = 512 * kMiB;

/// Pages may borrow from every slice of their row group, so there is a limit to how many it has.
constexpr unsigned kMostSlices = 16;

constexpr uint64_t kMostPageBytes = 1024 * kMiB;
constexpr int kMostZstdLevel = 22;

Options checked(const Options& options) {
  if (options.compression_level && options.compression != Codec::kZstd) {
    fail(ErrorCode::kInvalidArgument, "compression_level applies only to zstd");
  }
  if (options.compression_level > kMostZstdLevel) {
    fail(ErrorCode::kInvalidArgument, "compression_level must be at most {}", kMostZstdLevel);
  }
  if (options.page_bytes == 0 || options.page_bytes > kMostPageBytes) {
    fail(ErrorCode::kInvalidArgument, "page_bytes must be from 1 to {}", kMostPageBytes);
  }
  if (options.row_group_rows == 0) fail(ErrorCode::kInvalidArgument, "row_group_rows must be at least 1");
  return options;
}

GroupLimits slice_limits(const Schema& schema, const Options& options, const MemoryBudget& budget) {
  uint64_t bytes = std::clamp(kSliceBytesPerLeaf * schema.leaves.size(), kSliceBytes, kMostSliceBytes);
  if (options.row_group_rows) bytes = kMostSliceBytes;
  return {.rows = options.row_group_rows.value_or(kDefaultRows), .bytes = budget.share(Share::kParquetGroup, bytes)};
}

/// One column often takes half of a row group's time. The thread that submits tasks may be busy with the next row
/// group's, so the others need the tasks of the one after that.
size_t lookahead_for(const Schema& schema) { return schema.columns.empty() ? 0 : 2 * (schema.columns.size() - 1); }

/// Rows are gathered into slices, cut by content. Normally each slice is a row group, so that any number can be encoded
/// at once. Values that share prefixes can shrink to next to nothing, though, and each row group would store the prefix
/// again. So with that encoding a row group takes in further slices for as long as it stays small.
class Writer final : public Output {
 public:
  Writer(const Field& table, const Options& options, Sink& sink, Scheduler& scheduler)
      : options_(checked(options)),
        schema_(make_parquet_schema(table, options_)),
        limits_(slice_limits(schema_, options_, scheduler.budget())),
        shares_prefixes_(std::ranges::count(schema_.leaves, Encoding::kDeltaByteArray, &Leaf::encoding) != 0),
        scheduler_(scheduler),
        out_(sink),
        footer_(schema_, options_.compression),
        grouper_(table, limits_, scheduler.budget(), [this](const Batch& slice) { add_slice(slice); }),
        tasks_(scheduler, lookahead_for(schema_)) {
    out_.write(bytes_of(kMagic));
  }

  void write(Batch batch) override { grouper_.add(batch); }

  void flush() override {
    grouper_.flush();
    if (open_.rows != 0) close_row_group();
    tasks_.commit_all();
    out_.flush();
  }

  void finish() override {
    flush();
    footer_.write(out_);
    out_.flush();
  }

  uint64_t buffered_bytes() const override { return grouper_.pending_bytes() + submitted_bytes_ + open_.bytes; }

 private:
  struct OpenGroup {
    std::vector<std::shared_ptr<ColumnWriter>> columns;
    uint64_t rows = 0;
    uint64_t bytes = 0;  // Once encoded.
    unsigned slices = 0;
  };

  void add_slice(const Batch& slice) {
    for (uint64_t begin = 0; begin < slice.rows;) {
      const uint64_t rows = std::min(slice.rows - begin, limits_.rows - open_.rows);
      Batch part = slice.slice({begin, begin + rows});
      part.bytes = slice.bytes;
      begin += rows;
      open_.rows += rows;
      const bool may_go_on = shares_prefixes_ && open_.rows < limits_.rows && ++open_.slices < kMostSlices;
      encode(part, !may_go_on);
      if (may_go_on && !is_still_small()) close_row_group();
    }
  }

  bool is_still_small() {
    tasks_.commit_all();
    open_.bytes = 0;
    for (const auto& column : open_.columns) open_.bytes += column->buffered_bytes();
    return open_.bytes < limits_.bytes / 4;
  }

  void close_row_group() { encode({}, /*ends_group=*/true); }

  /// Adds rows, if there are any, to the open row group, with a task for each column.
  void encode(const Batch& batch, bool ends_group) {
    open_.columns.resize(schema_.columns.size());
    for (size_t index = 0; index < schema_.columns.size(); ++index) {
      std::shared_ptr<ColumnWriter> column = std::move(open_.columns[index]);
      if (!column) column = std::make_shared<ColumnWriter>(schema_, schema_.columns[index], options_, scheduler_);
      if (!ends_group) open_.columns[index] = column;
      submit(std::move(column), batch.rows == 0 ? nullptr : batch.columns[index], batch.bytes / schema_.columns.size(),
             ends_group);
    }
    if (ends_group) footer_.add_row_group(std::exchange(open_, {}).rows);
  }

  void submit(std::shared_ptr<ColumnWriter> writer, ArrayPtr values, uint64_t bytes, bool ends_group) {
    submitted_bytes_ += bytes;
    tasks_.submit(bytes, [this, column = std::move(writer), array = std::move(values), bytes, ends_group] {
      if (array) column->append(*array);
      const auto chunks = share_result(ends_group ? column->finish() : std::vector<EncodedChunk>());
      return [this, chunks, bytes] {
        submitted_bytes_ -= bytes;
        for (EncodedChunk& chunk : *chunks) commit(chunk);
      };
    });
  }

  void commit(EncodedChunk& chunk) {
    footer_.add_chunk(out_.position(), std::move(chunk.summary), chunk.pages);
    for (const Buffer& part : chunk.parts) out_.write(part.span());
    bloom_filters_.push_back(std::move(chunk.bloom_filter));
    if (bloom_filters_.size() == schema_.leaves.size()) write_bloom_filters();
  }

  /// They follow their row group, so that its chunks stay together and no more than its own filters are held.
  void write_bloom_filters() {
    for (size_t leaf = 0; leaf < bloom_filters_.size(); ++leaf) {
      if (bloom_filters_[leaf].empty()) continue;
      footer_.add_bloom_filter(leaf, out_.position(), bloom_filters_[leaf].size());
      out_.write(bloom_filters_[leaf].span());
    }
    bloom_filters_.clear();
  }

  const Options options_;
  const Schema schema_;
  const GroupLimits limits_;
  const bool shares_prefixes_;
  Scheduler& scheduler_;
  SinkWriter out_;
  Footer footer_;
  RowGrouper grouper_;
  OpenGroup open_;
  std::vector<Buffer> bloom_filters_;  // For each chunk that has been written of a row group.
  uint64_t submitted_bytes_ = 0;
  TaskQueue tasks_;
};

}  // namespace

std::unique_ptr<Output> make_output(const Field& schema, const Options& options, Sink& sink, Scheduler& scheduler) {
  return std::make_unique<Writer>(schema, options, sink, scheduler);
}

}  // namespace tailrace::parquet
