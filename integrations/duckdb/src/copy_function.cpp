// DuckDB names the files, deals rows out to partitions and keeps batches in order. Each file has one Writer, whose
// encoding runs on DuckDB's threads.
#include "copy_function.h"

#include "api/open.h"
#include "api/options.h"
#include "arrow_export.h"
#include "duckdb/common/arrow/schema_metadata.hpp"
#include "duckdb/common/file_system.hpp"
#include "duckdb/execution/operator/persistent/physical_batch_copy_to_file.hpp"
#include "duckdb/execution/operator/persistent/physical_copy_to_file.hpp"
#include "duckdb/parser/parsed_data/copy_info.hpp"
#include "file_system.h"
#include "read_function.h"
#include "table.h"

namespace tailrace::duck {
namespace {

/// The options of the Vortex writer, without those that every format has, which arrange files as DuckDB's own do.
std::vector<const Option*> writer_options() {
  std::vector<const Option*> options;
  for (const Option& option : all_options()) {
    const bool is_of_files = option.applies_to(FormatId::kCsv) && option.applies_to(FormatId::kArrow);
    if (option.direction == Direction::kOutput && option.applies_to(FormatId::kVortex) && !is_of_files) {
      options.push_back(&option);
    }
  }
  return options;
}

void list_copy_options(ClientContext&, duckdb::CopyOptionsInput& input) {
  for (const Option* option : writer_options()) {
    const LogicalType type = option->kind == OptionKind::kSwitch ? LogicalType::BOOLEAN
                             : option->kind == OptionKind::kList ? LogicalType::LIST(LogicalType::VARCHAR)
                                                                 : LogicalType::ANY;
    input.options[duckdb::Identifier(option->name)] = duckdb::CopyOption(type);
  }
}

Options options_of(const duckdb::CopyInfo& statement) {
  Options options;
  for (const auto& [identifier, values] : statement.options) {
    const std::string name = duckdb::StringUtil::Lower(identifier.GetIdentifierName());
    if (values.empty()) options.emplace_back(name, "true");
    for (const Value& value : values) {
      const bool is_list = value.type().id() == LogicalTypeId::LIST && !value.IsNull();
      for (const Value& item : is_list ? duckdb::ListValue::GetChildren(value) : duckdb::vector<Value>{value}) {
        options.emplace_back(name, item.ToString());
      }
    }
  }
  return options;
}

struct BoundCopy final : duckdb::FunctionData {
  BoundCopy(std::shared_ptr<const ArrowExport> its_columns, Options its_options)
      : columns(std::move(its_columns)), options(std::move(its_options)) {}

  duckdb::unique_ptr<FunctionData> Copy() const override { return duckdb::make_uniq<BoundCopy>(columns, options); }
  bool Equals(const FunctionData& other) const override { return columns == other.Cast<BoundCopy>().columns; }

  std::shared_ptr<const ArrowExport> columns;
  Options options;
};

class DiscardingSink final : public Sink {
 public:
  void write(std::span<const std::byte>) override {}
};

/// Unless it is closed, it abandons the file.
class FileSink final : public Sink {
 public:
  FileSink(ClientContext& client, const std::string& path) : client_(client) {
    using duckdb::FileFlags;
    duckdb::FileSystem& files = duckdb::FileSystem::GetFileSystem(client);
    is_regular_file_ = !is_in_store(path) && !files.IsPipe(path);
    duckdb::FileOpenFlags flags = FileFlags::FILE_FLAGS_WRITE | FileFlags::FILE_FLAGS_FILE_CREATE_NEW;
    // DuckDB removes an abandoned file only if it is known to be new.
    if (is_regular_file_ && !files.FileExists(path)) flags |= FileFlags::FILE_FLAGS_EXCLUSIVE_CREATE;
    handle_ = files.OpenFile(path, flags);
  }

  ~FileSink() override {
    try {
      if (handle_) handle_->AbortWrite();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the query is failing already.
    }
  }

  void write(std::span<const std::byte> bytes) override {
    while (!bytes.empty()) {
      const int64_t written = handle_->Write(client_, const_cast<std::byte*>(bytes.data()), bytes.size());
      if (written <= 0) throw Error(ErrorCode::kIo, "cannot write " + handle_->GetPath());
      bytes = bytes.subspan(written);
      size_ += written;
    }
  }

  /// DuckDB may go on to rename the file over an old one, so its bytes must be durable first.
  void close() {
    if (is_regular_file_) handle_->Sync();
    handle_->Close();
    handle_ = nullptr;
  }

  idx_t size() const { return size_; }

 private:
  ClientContext& client_;
  duckdb::unique_ptr<duckdb::FileHandle> handle_;
  bool is_regular_file_;
  std::atomic<idx_t> size_ = 0;
};

struct ArrowBatches final : duckdb::PreparedBatchData {
  std::deque<duckdb::ArrowArrayWrapper> batches;
};

/// Thread-safe.
class OutputFile final : public duckdb::GlobalFunctionData {
 public:
  OutputFile(ClientContext& client, const BoundCopy& copy, const std::string& path)
      : client_(client), copy_(copy), sink_(std::make_shared<FileSink>(client, path)) {}

  /// Records the types of the keys in the folders around the file, so that they come back in those types.
  void record_keys(const duckdb::PhysicalCopyToFile& plan) {
    duckdb::vector<duckdb::Identifier> names;
    duckdb::vector<LogicalType> types;
    for (const idx_t column : plan.partition_columns) {
      if (!is_spelt_alike(plan.expected_types[column])) continue;
      names.push_back(plan.names[column]);
      types.push_back(plan.expected_types[column]);
    }
    if (names.empty() || plan.write_partition_columns) return;
    duckdb::ArrowSchemaMetadata metadata;
    metadata.AddOption("tailrace.partition_keys.v1", schema_option(ArrowExport(client_, names, types).schema()));
    metadata_ = metadata.SerializeMetadata();
  }

  /// DuckDB starts another file once this one has been seen to reach `bytes`, if that is set.
  void expect_rotation_at(duckdb::optional_idx bytes) { enough_bytes_ = bytes; }

  void report_to(duckdb::CopyFunctionFileStatistics& statistics) { statistics_ = &statistics; }

  void append(ArrowBatches& prepared) {
    const std::lock_guard lock(mutex_);
    for (duckdb::ArrowArrayWrapper& batch : prepared.batches) writer().append(&batch.arrow_array);
    // The rows that wait to be encoded may be all that it takes, however many threads they are kept for.
    if (enough_bytes_.IsValid() && size() + writer().buffered_bytes() >= enough_bytes_.GetIndex()) writer().flush();
  }

  void finish() {
    const std::lock_guard lock(mutex_);
    const Summary written = writer().finish();
    sink_->close();
    if (statistics_ == nullptr) return;
    statistics_->row_count = written.rows;
    statistics_->file_size_bytes = written.bytes;
  }

  idx_t size() const { return sink_->size(); }

 private:
  /// Whether the library reads DuckDB's text of every value as that value. Dates and times may be infinite or BC.
  static bool is_spelt_alike(const LogicalType& type) {
    const bool is_wide = type.id() == LogicalTypeId::HUGEINT || type.id() == LogicalTypeId::UHUGEINT;
    return (type.IsNumeric() && !is_wide) || type == LogicalType::VARCHAR || type == LogicalType::BOOLEAN;
  }

  /// It is made late, since DuckDB tells of partitions only after it has opened the file.
  Writer& writer() {
    if (!writer_) {
      ArrowSchema schema = copy_.columns->schema();
      schema.metadata = metadata_.get();
      writer_.emplace(sink_, schema, "vortex", copy_.options, parallel_context(client_));
    }
    return *writer_;
  }

  ClientContext& client_;
  const BoundCopy& copy_;
  std::shared_ptr<FileSink> sink_;
  duckdb::unsafe_unique_array<char> metadata_;
  duckdb::CopyFunctionFileStatistics* statistics_ = nullptr;
  duckdb::optional_idx enough_bytes_;
  std::mutex mutex_;
  std::optional<Writer> writer_;
};

duckdb::unique_ptr<duckdb::FunctionData> bind_copy_to(ClientContext& client, duckdb::CopyFunctionBindInput& input,
                                                      const duckdb::vector<duckdb::Identifier>& names,
                                                      const duckdb::vector<LogicalType>& types) {
  auto copy = duckdb::make_uniq<BoundCopy>(std::make_shared<ArrowExport>(client, names, types), options_of(input.info));
  // A wrong option or type is refused before DuckDB makes or clears any folder.
  with_duckdb_errors(
      [&] { Writer(std::make_shared<DiscardingSink>(), copy->columns->schema(), "vortex", copy->options); });
  return copy;
}

/// Columns match by position, and are cast to those of the table.
duckdb::unique_ptr<duckdb::FunctionData> bind_copy_from(ClientContext& client, duckdb::CopyFromFunctionBindInput& input,
                                                        duckdb::vector<duckdb::Identifier>&,
                                                        duckdb::vector<LogicalType>& types) {
  const std::string& path = input.info.file_path;
  const auto table = with_duckdb_errors([&] { return open_table(client, Value(path), {}); });
  if (table->types.size() != types.size()) {
    throw duckdb::InvalidInputException("%s has %d columns, but %d are to be filled", path, table->types.size(),
                                        types.size());
  }
  table->types = types;
  return duckdb::make_uniq<BoundTable>(table);
}

void add_file_steps(duckdb::CopyFunction& function) {
  using duckdb::FunctionData;
  using duckdb::GlobalFunctionData;
  function.copy_to_initialize_global = [](ClientContext& client, FunctionData& bound,
                                          const std::string& path) -> duckdb::unique_ptr<GlobalFunctionData> {
    return duckdb::make_uniq<OutputFile>(client, bound.Cast<BoundCopy>(), path);
  };
  function.initialize_operator = [](GlobalFunctionData& file, const duckdb::PhysicalOperator& plan) {
    OutputFile& output = file.Cast<OutputFile>();
    if (plan.type == duckdb::PhysicalOperatorType::BATCH_COPY_TO_FILE) {
      return output.expect_rotation_at(plan.Cast<duckdb::PhysicalBatchCopyToFile>().file_size_bytes);
    }
    const auto& copy = plan.Cast<duckdb::PhysicalCopyToFile>();
    output.expect_rotation_at(copy.file_size_bytes);
    with_duckdb_errors([&] { output.record_keys(copy); });
  };
  function.copy_to_get_written_statistics = [](ClientContext&, FunctionData&, GlobalFunctionData& file,
                                               duckdb::CopyFunctionFileStatistics& statistics) {
    file.Cast<OutputFile>().report_to(statistics);
  };
  function.file_size_bytes = [](GlobalFunctionData& file) { return file.Cast<OutputFile>().size(); };
  function.copy_to_finalize = [](ClientContext&, FunctionData&, GlobalFunctionData& file) {
    with_duckdb_errors([&] { file.Cast<OutputFile>().finish(); });
  };
}

void add_batch_steps(duckdb::CopyFunction& function) {
  using duckdb::FunctionData;
  using duckdb::GlobalFunctionData;
  function.execution_mode = [](bool keeps_order, bool has_batch_indices) {
    using enum duckdb::CopyFunctionExecutionMode;
    return !keeps_order ? PARALLEL_COPY_TO_FILE : has_batch_indices ? BATCH_COPY_TO_FILE : REGULAR_COPY_TO_FILE;
  };
  // The writer cuts rows into chunks by itself, so this only bounds what waits in each of DuckDB's threads.
  function.desired_batch_size = [](ClientContext&, FunctionData&) { return duckdb::optional_idx(65'536); };
  function.copy_to_initialize_local = [](duckdb::ExecutionContext&, FunctionData&) {
    return duckdb::make_uniq<duckdb::LocalFunctionData>();
  };
  function.prepare_batch =
      [](ClientContext& client, FunctionData& bound, GlobalFunctionData&,
         duckdb::unique_ptr<duckdb::ColumnDataCollection> rows) -> duckdb::unique_ptr<duckdb::PreparedBatchData> {
    auto prepared = duckdb::make_uniq<ArrowBatches>();
    prepared->batches = bound.Cast<BoundCopy>().columns->batches(client, *rows);
    return prepared;
  };
  function.flush_batch = [](ClientContext&, FunctionData&, GlobalFunctionData& file, duckdb::PreparedBatchData& rows) {
    with_duckdb_errors([&] { file.Cast<OutputFile>().append(rows.Cast<ArrowBatches>()); });
  };
}

}  // namespace

duckdb::CopyFunction copy_function(const duckdb::Identifier& name) {
  duckdb::CopyFunction function(name);
  function.extension = "vortex";
  function.copy_options = list_copy_options;
  function.copy_to_bind = bind_copy_to;
  add_file_steps(function);
  add_batch_steps(function);
  function.copy_from_bind = bind_copy_from;
  function.copy_from_function = read_function("read_tailrace", LogicalType::VARCHAR);
  return function;
}

}  // namespace tailrace::duck
