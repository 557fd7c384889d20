#include "cli/arrow_parquet.h"

#include <arrow/buffer.h>
#include <arrow/c/bridge.h>
#include <arrow/io/interfaces.h>
#include <arrow/record_batch.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>

#include <exception>

#include "base/error.h"

namespace tailrace::cli {
namespace {

/// FileBytes as Arrow reads a file. Arrow passes on only a Status, so what a read threw is kept here.
class ArrowFile final : public ::arrow::io::RandomAccessFile {
 public:
  explicit ArrowFile(FileBytes bytes) : bytes_(std::move(bytes)) {}

  const std::exception_ptr& failure() const { return failure_; }

  ::arrow::Status Close() override { return {}; }
  bool closed() const override { return false; }
  ::arrow::Result<int64_t> GetSize() override { return static_cast<int64_t>(bytes_.size()); }
  ::arrow::Result<int64_t> Tell() const override { return static_cast<int64_t>(position_); }

  ::arrow::Status Seek(int64_t position) override {
    position_ = std::min<uint64_t>(position, bytes_.size());
    return {};
  }

  ::arrow::Result<int64_t> Read(int64_t size, void* out) override {
    const uint64_t count = available(size);
    try {
      bytes_.read_into(position_, {static_cast<std::byte*>(out), count});
    } catch (...) {
      failure_ = std::current_exception();
      return ::arrow::Status::IOError("the file cannot be read");
    }
    position_ += count;
    return static_cast<int64_t>(count);
  }

  ::arrow::Result<std::shared_ptr<::arrow::Buffer>> Read(int64_t size) override {
    ARROW_ASSIGN_OR_RAISE(std::shared_ptr<::arrow::Buffer> buffer, ::arrow::AllocateBuffer(available(size)));
    ARROW_RETURN_NOT_OK(Read(size, buffer->mutable_data()));
    return buffer;
  }

 private:
  uint64_t available(int64_t size) const { return std::min<uint64_t>(size, bytes_.size() - position_); }

  FileBytes bytes_;
  uint64_t position_ = 0;
  std::exception_ptr failure_;
};

::arrow::TimeUnit::type arrow_unit(TimeUnit unit) {
  if (unit == TimeUnit::kNano) return ::arrow::TimeUnit::NANO;
  return unit == TimeUnit::kMicro ? ::arrow::TimeUnit::MICRO : ::arrow::TimeUnit::MILLI;
}

void append_leaves(const ::parquet::arrow::SchemaField& field, std::vector<int>& leaves) {
  if (field.is_leaf()) leaves.push_back(field.column_index);
  for (const ::parquet::arrow::SchemaField& child : field.children) append_leaves(child, leaves);
}

class ArrowParquetReader final : public ParquetReader {
 public:
  ArrowParquetReader(const FileBytes& bytes, TimeUnit int96_unit) : file_(std::make_shared<ArrowFile>(bytes)) {
    ::parquet::ReaderProperties file_properties;
    file_properties.enable_buffered_stream();
    file_properties.set_buffer_size(kBufferBytes);
    ::parquet::ArrowReaderProperties properties(/*use_threads=*/false);
    properties.set_pre_buffer(false);
    properties.set_arrow_extensions_enabled(true);  // As pyarrow does.
    properties.set_coerce_int96_timestamp_unit(arrow_unit(int96_unit));

    ::parquet::arrow::FileReaderBuilder builder;
    check([&] { return builder.Open(file_, file_properties); });
    check([&] { return builder.properties(properties)->Build().Value(&reader_); });
  }

  void export_schema(ArrowSchema* out) override {
    std::shared_ptr<::arrow::Schema> schema;
    check([&] { return reader_->GetSchema(&schema); });
    check([&] { return ::arrow::ExportSchema(*schema, out); });
  }

  std::vector<ParquetRowGroup> row_groups() override {
    std::vector<ParquetRowGroup> groups(reader_->num_row_groups());
    check([&] {
      for (size_t i = 0; i < groups.size(); ++i) {
        const auto group = reader_->parquet_reader()->metadata()->RowGroup(static_cast<int>(i));
        groups[i] = {static_cast<uint64_t>(group->num_rows()), static_cast<uint64_t>(group->total_byte_size())};
      }
      return ::arrow::Status::OK();
    });
    return groups;
  }

  bool has_int96() override {
    const ::parquet::SchemaDescriptor& schema = *reader_->manifest().descr;
    for (int i = 0; i < schema.num_columns(); ++i) {
      if (schema.Column(i)->physical_type() == ::parquet::Type::INT96) return true;
    }
    return false;
  }

  void start(size_t row_group, std::span<const uint32_t> columns, uint64_t batch_rows) override {
    std::vector<int> leaves;
    for (const uint32_t column : columns) append_leaves(reader_->manifest().schema_fields.at(column), leaves);
    reader_->set_batch_size(static_cast<int64_t>(batch_rows));
    check([&] { return reader_->GetRecordBatchReader({static_cast<int>(row_group)}, leaves).Value(&batches_); });
  }

  bool next(ArrowSchema* schema, ArrowArray* out) override {
    std::shared_ptr<::arrow::RecordBatch> batch;
    check([&] { return batches_->ReadNext(&batch); });
    if (batch) check([&] { return ::arrow::ExportRecordBatch(*batch, out, schema); });
    return batch != nullptr;
  }

 private:
  /// The Parquet library reports some failures by a Status, and throws others.
  void check(const std::function<::arrow::Status()>& call) const {
    ::arrow::Status status;
    try {
      status = call();
    } catch (const ::parquet::ParquetException& error) {
      status = ::arrow::Status::Invalid(error.what());
    }
    if (status.ok()) return;
    if (file_->failure()) std::rethrow_exception(file_->failure());
    if (status.IsOutOfMemory()) throw std::bad_alloc();
    fail_parquet(status.IsNotImplemented() ? ErrorCode::kUnsupported : ErrorCode::kCorrupt, status.message());
  }

  std::shared_ptr<ArrowFile> file_;
  std::unique_ptr<::parquet::arrow::FileReader> reader_;
  std::unique_ptr<::arrow::RecordBatchReader> batches_;
};

}  // namespace
}  // namespace tailrace::cli

tailrace::ParquetReader* tailrace_open_parquet(const tailrace::FileBytes& bytes, tailrace::TimeUnit int96_unit) {
  return new tailrace::cli::ArrowParquetReader(bytes, int96_unit);
}
