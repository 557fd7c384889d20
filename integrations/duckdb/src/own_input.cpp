#include "own_input.h"

#include "api/open.h"
#include "duckdb/common/file_system.hpp"
#include "duckdb/planner/operator/logical_copy_to_file.hpp"
#include "duckdb/planner/operator/logical_get.hpp"
#include "file_system.h"
#include "table.h"

namespace tailrace::duck {
namespace {

bool destroys_before_reading(const duckdb::LogicalCopyToFile& copy) {
  using enum duckdb::CopyOverwriteMode;
  const bool is_folder = copy.partition_output || copy.per_thread_output || copy.rotate;
  if (!is_folder) return !copy.use_tmp_file;
  return copy.overwrite_mode == COPY_OVERWRITE || copy.overwrite_mode == COPY_OVERWRITE_OR_IGNORE;
}

/// With a slash at its end, so that a place starts with each place that it is in.
std::string canonical_place(ClientContext& client, std::string path) {
  if (!is_in_store(path)) {
    duckdb::FileSystem& files = duckdb::FileSystem::GetFileSystem(client);
    path = files.CanonicalizePath(files.ExpandPath(path));
  }
  return path.ends_with('/') ? path : path + "/";
}

/// Either the file or, if it is a link, its name may lie there.
bool lies_within(ClientContext& client, const std::string& file, const std::string& place) {
  const size_t slash = file.rfind('/');
  const std::string folder = slash == std::string::npos ? "." : file.substr(0, slash + 1);
  return canonical_place(client, file).starts_with(place) || canonical_place(client, folder).starts_with(place);
}

void check_inputs(ClientContext& client, const duckdb::LogicalOperator& step, const std::string& destination) {
  for (const auto& child : step.children) check_inputs(client, *child, destination);
  if (step.type != duckdb::LogicalOperatorType::LOGICAL_GET) return;
  const auto* bound = dynamic_cast<const BoundTable*>(step.Cast<duckdb::LogicalGet>().bind_data.get());
  if (bound == nullptr) return;
  const std::string place = canonical_place(client, destination);
  for (const PinnedFile& file : pinned_files(bound->table->file)) {
    if (!lies_within(client, file.info.path, place)) continue;
    throw duckdb::InvalidInputException(
        "Cannot overwrite %s, since the query reads %s, which would be lost first. Write somewhere else instead",
        destination, file.info.path);
  }
}

void check_copies(ClientContext& client, const duckdb::LogicalOperator& step) {
  for (const auto& child : step.children) check_copies(client, *child);
  if (step.type != duckdb::LogicalOperatorType::LOGICAL_COPY_TO_FILE) return;
  const auto& copy = step.Cast<duckdb::LogicalCopyToFile>();
  if (destroys_before_reading(copy)) check_inputs(client, copy, copy.file_path);
}

}  // namespace

duckdb::OptimizerExtension own_input_check() {
  duckdb::OptimizerExtension check;
  check.pre_optimize_function = [](duckdb::OptimizerExtensionInput& input,
                                   duckdb::unique_ptr<duckdb::LogicalOperator>& plan) {
    check_copies(input.context, *plan);
  };
  return check;
}

}  // namespace tailrace::duck
