// Parquet as an input, through whichever ParquetReader the program brings.
#include <algorithm>

#include "arrow/c_array.h"
#include "arrow/c_handle.h"
#include "arrow/c_schema.h"
#include "base/ascii.h"
#include "base/limits.h"
#include "import/import.h"

namespace tailrace {
namespace {

/// The batches of some columns, one row group at a time, so that memory does not grow with the file.
class ParquetBatches final : public BatchPass {
 public:
  /// `columns` are in ascending order, and `width` is how many the file has. `place` stands in front of messages.
  ParquetBatches(std::unique_ptr<ParquetReader> reader, std::vector<uint32_t> columns, size_t width, std::string place)
      : reader_(std::move(reader)),
        groups_(reader_->row_groups()),
        columns_(std::move(columns)),
        width_(width),
        place_(std::move(place)) {}

  std::optional<Batch> next() override {
    for (; group_ < groups_.size(); leave_group()) {
      const auto place = [&] { return format("{}row group {}", place_, group_); };
      if (std::optional<Batch> batch = at_place(place, [&] { return next_in(groups_[group_]); })) return batch;
    }
    return std::nullopt;
  }

  uint64_t skip(uint64_t rows) override {
    uint64_t skipped = 0;
    for (; group_ < groups_.size() && rows_left_in_group() <= rows - skipped; leave_group()) {
      skipped += rows_left_in_group();
    }
    return skipped;
  }

 private:
  uint64_t rows_left_in_group() const { return groups_[group_].rows - rows_read_; }

  void leave_group() {
    ++group_;
    rows_read_ = 0;
  }

  std::optional<Batch> next_in(const ParquetRowGroup& group) {
    if (rows_read_ == group.rows) return std::nullopt;
    Batch batch{.columns = std::vector<ArrayPtr>(width_), .rows = group.rows};
    if (!columns_.empty()) {
      if (rows_read_ == 0) reader_->start(group_, columns_, batch_rows(group));
      const Batch read = read_batch();
      if (read.rows == 0 || read.rows > group.rows - rows_read_) fail_corrupt("its {} rows are not there", group.rows);
      for (size_t i = 0; i < columns_.size(); ++i) batch.columns[columns_[i]] = read.columns[i];
      batch.rows = read.rows;
    }
    rows_read_ += batch.rows;
    return batch;
  }

  static uint64_t batch_rows(const ParquetRowGroup& group) {
    constexpr uint64_t kBatchBytes = 4 * kMiB;
    constexpr uint64_t kMaxRows = 32 * kKiB;  // Encoded rows can be far smaller than decoded ones.
    return std::clamp<uint64_t>(kBatchBytes / std::max<uint64_t>(1, group.bytes / group.rows), 1, kMaxRows);
  }

  Batch read_batch() {
    CHandle<ArrowSchema> schema;
    CHandle<ArrowArray> array;
    if (!reader_->next(schema.get(), array.get())) return {};
    if (!importer_) importer_.emplace(*schema);
    if (importer_->schema().type->fields.size() != columns_.size()) fail_corrupt("it lacks some of the columns");
    return importer_->import(array.get());
  }

  std::unique_ptr<ParquetReader> reader_;
  std::vector<ParquetRowGroup> groups_;
  std::vector<uint32_t> columns_;
  size_t width_;
  std::string place_;
  size_t group_ = 0;
  uint64_t rows_read_ = 0;  // Of that group.
  std::optional<BatchImporter> importer_;
};

Field schema_of(ParquetReader& reader) {
  CHandle<ArrowSchema> schema;
  reader.export_schema(schema.get());
  return import_schema(*schema);
}

/// Whether the INT96 timestamps in a column all fit 64 bits of nanoseconds. `read` is its type in milliseconds, and
/// `usual` that in nanoseconds, so the two differ just where those timestamps are.
bool fits_nanoseconds(const Column& column, const Type& read, const Type& usual) {
  for (size_t i = 0; i < column.children.size(); ++i) {
    if (!fits_nanoseconds(column.children[i], *read.fields[i].type, *usual.fields[i].type)) return false;
  }
  if (read.unit == usual.unit) return true;
  constexpr int64_t kLimit = INT64_MAX / 1'000'000;
  const std::span<const int64_t> values = column.values.as<int64_t>();
  for (uint64_t row = 0; row < column.size; ++row) {
    if (column.is_valid(row) && (values[row] >= kLimit || values[row] <= -kLimit)) return false;
  }
  return true;
}

/// Nanoseconds, as INT96 has them, unless a year before 1678 or after 2262 would then wrap round. Such years come from
/// Spark and Hive, and microseconds are what Spark keeps.
TimeUnit find_int96_unit(const FileBytes& bytes, const OpenParquet& open, const Field& in_nanoseconds) {
  std::unique_ptr<ParquetReader> reader = open(bytes, TimeUnit::kMilli);
  const std::vector<Field> read = schema_of(*reader).type->fields;
  const std::vector<Field>& usual = in_nanoseconds.type->fields;
  std::vector<uint32_t> columns;
  for (uint32_t i = 0; i < read.size(); ++i) {
    if (!same_type(*read[i].type, *usual[i].type)) columns.push_back(i);
  }
  ParquetBatches batches(std::move(reader), columns, read.size(), "");
  while (const std::optional<Batch> batch = batches.next()) {
    for (const uint32_t i : columns) {
      const Column values = decode(*batch->columns[i], RowRange{0, batch->rows}, working_form(read[i]));
      if (!fits_nanoseconds(values, *read[i].type, *usual[i].type)) return TimeUnit::kMicro;
    }
  }
  return TimeUnit::kNano;
}

InputPtr read_parquet(const FileBytes& bytes, const OpenParquet& open) {
  const std::unique_ptr<ParquetReader> reader = open(bytes, TimeUnit::kNano);
  Field schema = schema_of(*reader);
  const TimeUnit unit = reader->has_int96() ? find_int96_unit(bytes, open, schema) : TimeUnit::kNano;
  if (unit != TimeUnit::kNano) schema = schema_of(*open(bytes, unit));

  uint64_t rows = 0;
  for (const ParquetRowGroup& group : reader->row_groups()) rows = saturating_add(rows, group.rows);
  if (rows > limits::kRows) fail(ErrorCode::kLimit, "it declares more than {} rows", limits::kRows);

  const size_t width = schema.type->fields.size();
  return sequential_input(std::move(schema), rows, [bytes, open, unit, width](const std::vector<uint32_t>& columns) {
    const auto start = [&] {
      return std::make_unique<ParquetBatches>(open(bytes, unit), columns, width, bytes.name() + ": ");
    };
    return at_place([&] { return bytes.name(); }, start);
  });
}

}  // namespace

void fail_parquet(ErrorCode code, std::string_view message) {
  std::string line(ascii::trim(message));
  std::ranges::replace_if(line, [](char c) { return c < ' ' || c > '~'; }, ' ');  // It may quote the file's bytes.
  throw Error(code, line);
}

InputPtr open_parquet(const FileBytes& bytes, const OpenParquet& open) {
  return at_place([&] { return bytes.name(); }, [&] { return read_parquet(bytes, open); });
}

}  // namespace tailrace
