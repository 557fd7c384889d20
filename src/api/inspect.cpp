#include <unordered_map>

#include "api/access.h"
#include "api/report.h"
#include "api/table_files.h"
#include "base/damage.h"
#include "dataset/dataset.h"
#include "dataset/partition_keys.h"
#include "dataset/widening.h"
#include "storage/paths.h"

namespace tailrace {
namespace {

void add_files(const ManyFiles& many, Inspection& inspection) {
  inspection.bytes = 0;
  for (size_t i = 0; i < many.dataset->fragment_count(); ++i) {
    const size_t file = many.dataset->fragment(i).file;
    const FileInfo& info = many.files->stored()[file].info;
    const Format* known = many.files->format(file);
    inspection.files.push_back(
        {info.path, std::string(known != nullptr ? known->name : ""), info.size, many.dataset->known_rows(i)});
    *inspection.bytes += info.size;
  }
}

void add_partitions(const ManyFiles& many, Inspection& inspection) {
  std::vector<PartitionInspection>& partitions = inspection.partitions;
  std::unordered_map<std::string, size_t> by_folder;
  for (size_t i = 0; i < inspection.files.size(); ++i) {
    const FileInspection& file = inspection.files[i];
    const size_t keys_from = many.files->stored()[many.dataset->fragment(i).file].partitions_from;
    const std::string folder = canonical_partition(file.path.substr(keys_from), many.dataset->schema().type->fields);
    const auto [entry, is_new] = by_folder.try_emplace(folder, partitions.size());
    if (is_new) {
      partitions.push_back({.folder = std::string(without_final_slash(folder))});
      for (const auto& [key, text] : partition_values(folder)) partitions.back().keys.emplace_back(key, text);
    }
    PartitionInspection& partition = partitions[entry->second];
    ++partition.files;
    partition.bytes += file.bytes;
    partition.rows = partition.rows && file.rows ? std::optional(*partition.rows + *file.rows) : std::nullopt;
  }
  if (partitions.size() == 1 && partitions.front().keys.empty()) partitions.clear();
}

/// None if some column cannot be read, which the schema or the layout then shows.
std::vector<Split> splits_of(const File& file) {
  try {
    return file.scan().splits();
  } catch (const Error& error) {
    if (!is_damage(error)) throw;
    return {};
  }
}

}  // namespace

std::vector<ColumnInspection*> Inspection::find_columns(const Field& file_schema) {
  std::vector<Field> listed;
  listed.reserve(columns.size());
  for (const ColumnInspection& column : columns) listed.push_back({column.name});
  std::vector<ColumnInspection*> found;
  for (const std::optional<uint32_t> match : match_by_name(file_schema.type->fields, listed)) {
    found.push_back(match ? &columns[*match] : nullptr);
  }
  return found;
}

Inspection inspect(const File& file) {
  const File::State& state = Access::state(file);
  Inspection inspection{.rows = file.num_rows()};
  if (state.format != nullptr) inspection.format = state.format->name;
  if (state.bytes) inspection.bytes = state.bytes->size();
  for (const Field& column : state.table->schema().type->fields) {
    inspection.columns.push_back({column.name, column.type->to_string(), column.type->nullable});
  }
  if (state.bytes && state.format->inspect != nullptr) state.format->inspect(*state.bytes, inspection);
  if (state.many) {
    add_files(*state.many, inspection);
    add_partitions(*state.many, inspection);
  }
  // Text would have to be parsed to find its splits, which then could be reached only by parsing it again.
  if (inspection.rows && state.format != nullptr && !state.format->is_text) inspection.splits = splits_of(file);
  return inspection;
}

}  // namespace tailrace
