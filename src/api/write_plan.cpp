#include "api/write_plan.h"

#include "api/access.h"
#include "api/file_names.h"
#include "api/outputs.h"
#include "api/table_reader.h"
#include "base/error.h"
#include "scan/used_entries.h"
#include "storage/paths.h"

namespace tailrace {
namespace {

WriteMode write_mode(const OptionValues& values) {
  const std::optional<size_t> choice = values.choice("mode");
  return choice ? static_cast<WriteMode>(*choice + 1) : WriteMode::kAddPartitions;
}

TypePtr nullable_throughout(const Field& field) {
  return transform_fields(field, [](Field& part) { part.type = with_nullable(part.type, true); }).type;
}

/// For fields of one shape.
bool allows_nulls_of(const Field& given, const Field& wanted) {
  return (wanted.type->nullable || !given.type->nullable) &&
         std::ranges::equal(given.type->fields, wanted.type->fields, allows_nulls_of);
}

bool fits(const Field& given, const Field& wanted) {
  return given.name == wanted.name && same_type(*nullable_throughout(given), *nullable_throughout(wanted)) &&
         allows_nulls_of(given, wanted);
}

std::string describe(const Field& column) {
  return format("\"{}\" of {}{}", column.name, column.type->to_string(), column.type->nullable ? "" : " not null");
}

}  // namespace

WritePlan::WritePlan(Destination destination, std::string_view format_name, const Options& options)
    : destination_(std::move(destination)),
      format_(&output_format(format_name, without_final_slash(destination_.path))),
      options_(with_implied_options(options, *format_, without_final_slash(destination_.path)), Direction::kOutput) {
  const OptionValues& values = options_;
  if (!destination_.sink && destination_.path.empty())
    fail(ErrorCode::kInvalidArgument, "the output has no destination");
  if (!destination_.sink && !destination_.file_system) destination_.file_system = local_file_system();
  folder_ = {.file_system = destination_.file_system,
             .folder = std::string(without_final_slash(destination_.path)),
             .mode = write_mode(values),
             .partition_by = values.list("partition_by"),
             .files = {.make_output = output_maker(*format_, values),
                       .extension = extension_for(*format_, values),
                       .is_text = format_->is_text,
                       .most_rows = values.integer("file_rows", 1, INT64_MAX),
                       .enough_bytes = values.bytes("file_bytes")},
             .reader = table_reader(*format_)};
  if (folder_.files.enough_bytes == 0) fail(ErrorCode::kInvalidArgument, "file_bytes must be at least 1");

  is_folder_ = is_folder();
  if (!is_folder_) check_name_is_true(destination_.path, *format_, values);
  const bool mode_needs_folder = folder_.mode == WriteMode::kAppend || folder_.mode == WriteMode::kOverwritePartitions;
  if (destination_.sink && (is_folder_ || mode_needs_folder)) {
    fail(ErrorCode::kInvalidArgument,
         "partition_by, file_rows, file_bytes and this mode write folders, so the destination must be a path");
  }
  if (is_folder_ && !format_->is_file) {
    fail(ErrorCode::kInvalidArgument, "{} is one response, and cannot be written to a folder", format_->name);
  }
  if (mode_needs_folder && !is_folder_) {
    fail(ErrorCode::kInvalidArgument, "mode={} is for a folder, but {} is one file; rows cannot be added to a file",
         values.text("mode").value_or(""), destination_.path);
  }
}

bool WritePlan::is_folder() const {
  if (!folder_.partition_by.empty() || folder_.files.most_rows || folder_.files.enough_bytes) return true;
  const std::string& path = destination_.path;
  if (destination_.sink) return false;
  if (path.ends_with('/')) return true;
  if (folder_.mode == WriteMode::kAddPartitions || !format_->is_file) return false;

  // A mode is about a table, so what is not there yet is a folder unless it is named like a file.
  if (const std::optional<FileInfo> found = destination_.file_system->info(path)) return found->is_folder;
  if (folder_.mode == WriteMode::kOverwrite) return last_name(path).find('.') == std::string_view::npos;
  return format_by_extension(without_compressor_extension(path)) == nullptr;
}

std::unique_ptr<Publisher> WritePlan::start(const Field& schema, Scheduler& scheduler) const {
  if (is_folder_) return std::make_unique<FolderPublisher>(folder_, schema, scheduler);
  return start_file(schema, folder_.files.make_output, scheduler);
}

std::unique_ptr<Publisher> WritePlan::start_file(const Field& schema, const MakeOutput& make_output,
                                                 Scheduler& scheduler) const {
  const auto check_input = [to = destination_.sink ? nullptr : destination_.file_system, path = destination_.path,
                            mode = folder_.mode](const InputFiles& input) {
    if (to) check_file_is_no_input(input, *to, path, mode);
  };
  std::unique_ptr<NewFile> file =
      destination_.sink ? as_new_file(destination_.sink) : destination_.file_system->create(destination_.path);
  return file_publisher(std::move(file), check_input, schema, make_output, scheduler);
}

InputFiles input_files_of(const Scan& scan) {
  const TableOrigin* origin = Access::state(scan).origin.get();
  if (origin == nullptr) return {};
  return {origin->file_system.get(), origin->locations, origin->files};
}

void check_columns_fit(const Scan& scan, std::string_view scan_name, const Field& schema,
                       std::string_view schema_name) {
  const Scan::State& state = Access::state(scan);
  const std::vector<Field>& scanned = state.plan.schema().type->fields;
  const std::vector<Field>& written = schema.type->fields;
  if (scanned.size() != written.size()) {
    fail(ErrorCode::kInvalidArgument, "{} has {} columns, but {} has {}", scan_name, scanned.size(), schema_name,
         written.size());
  }
  for (size_t i = 0; i < scanned.size(); ++i) {
    // The batches have the plan's types, but the plan knows nothing of `rename`.
    const Field column{state.schema.type->fields[i].name, scanned[i].type};
    if (fits(column, written[i])) continue;
    fail(ErrorCode::kInvalidArgument, "column {} of {} is {}, but {} expects {}", i, scan_name, describe(column),
         schema_name, describe(written[i]));
  }
}

BatchFeed::BatchFeed(const Scan& scan, const Field& output_schema, Scheduler& scheduler)
    : plan_(Access::state(scan).plan),
      output_schema_(output_schema),
      scheduler_(scheduler),
      scanned_before_(scheduler.resources()->counters().rows_scanned),
      batches_(plan_.start(scheduler)) {}

uint64_t BatchFeed::write_next(Output& output) {
  std::optional<Batch> batch = batches_->next();
  if (!batch) return 0;
  if (plan_.spec().may_leave_rows_out()) batch = with_used_entries(*std::move(batch), output_schema_);
  const uint64_t rows = batch->rows;
  output.write(*std::move(batch));
  const uint64_t scanned = scheduler_.resources()->counters().rows_scanned - scanned_before_;
  scheduler_.run().report({.done = scanned, .total = plan_.rows_to_pass()});
  return rows;
}

uint64_t write_rows(const Scan& scan, const Field& output_schema, Output& output, Scheduler& scheduler) {
  uint64_t rows = 0;
  BatchFeed feed(scan, output_schema, scheduler);
  while (const uint64_t more = feed.write_next(output)) rows += more;
  return rows;
}

}  // namespace tailrace
