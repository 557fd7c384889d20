#include "api/write_plan.h"

#include "api/access.h"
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

}  // namespace

WritePlan::WritePlan(Destination destination, std::string_view format_name, const Options& options)
    : destination_(std::move(destination)),
      format_(&output_format(format_name, without_final_slash(destination_.path))) {
  const OptionValues values(options, Direction::kOutput);
  if (!destination_.sink && destination_.path.empty())
    fail(ErrorCode::kInvalidArgument, "the output has no destination");
  if (!destination_.sink && !destination_.file_system) destination_.file_system = local_file_system();
  folder_ = {.file_system = destination_.file_system,
             .folder = std::string(without_final_slash(destination_.path)),
             .mode = write_mode(values),
             .partition_by = values.list("partition_by"),
             .files = {.make_output = output_maker(*format_, values),
                       .extension = tailrace::format(".{}", format_->extensions[0]),
                       .is_text = format_->is_text,
                       .most_rows = values.integer("file_rows", 1, INT64_MAX),
                       .enough_bytes = values.bytes("file_bytes")},
             .reader = table_reader(*format_)};
  if (folder_.files.enough_bytes == 0) fail(ErrorCode::kInvalidArgument, "file_bytes must be at least 1");

  is_folder_ = is_folder();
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
  return format_by_extension(path) == nullptr;
}

std::unique_ptr<Publisher> WritePlan::start(const Field& schema, Scheduler& scheduler) const {
  if (is_folder_) return std::make_unique<FolderPublisher>(folder_, schema, scheduler);
  const auto check_input = [to = destination_.sink ? nullptr : destination_.file_system, path = destination_.path,
                            mode = folder_.mode](const InputFiles& input) {
    if (to) check_file_is_no_input(input, *to, path, mode);
  };
  return file_publisher(create_file(), check_input, schema, folder_.files.make_output, scheduler);
}

std::unique_ptr<NewFile> WritePlan::create_file() const {
  return destination_.sink ? as_new_file(destination_.sink) : destination_.file_system->create(destination_.path);
}

InputFiles input_files_of(const Scan& scan) {
  const TableOrigin* origin = Access::state(scan).origin.get();
  if (origin == nullptr) return {};
  return {origin->file_system.get(), origin->locations, origin->files};
}

uint64_t write_rows(const Scan& scan, const Field& output_schema, Output& output, Scheduler& scheduler) {
  const ScanPlan& plan = Access::state(scan).plan;
  const Counters& counters = scheduler.resources()->counters();
  const uint64_t scanned_before = counters.rows_scanned;
  const std::unique_ptr<BatchStream> stream = plan.start(scheduler);
  uint64_t rows = 0;
  while (std::optional<Batch> batch = stream->next()) {
    if (plan.spec().may_leave_rows_out()) batch = with_used_entries(*std::move(batch), output_schema);
    rows += batch->rows;
    output.write(*std::move(batch));
    scheduler.run().report({.done = counters.rows_scanned - scanned_before, .total = plan.rows_to_pass()});
  }
  return rows;
}

}  // namespace tailrace
