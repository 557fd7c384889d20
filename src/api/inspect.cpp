#include <unordered_map>

#include "api/access.h"
#include "api/report.h"
#include "api/table_files.h"
#include "base/damage.h"
#include "dataset/dataset.h"
#include "dataset/partition_keys.h"
#include "dataset/widening.h"
#include "kernels/utf8.h"
#include "storage/paths.h"
#include "text/quoting.h"

namespace tailrace {
namespace {

using text::json_string;

std::string json_number(std::optional<uint64_t> number) { return number ? std::to_string(*number) : "null"; }

std::string json_string_or_null(const std::string& text) { return text.empty() ? "null" : json_string(text); }

template <class Item, class Print>
std::string json_array(const std::vector<Item>& items, const Print& print) {
  std::string json = "[";
  for (const Item& item : items) json.append(json.size() == 1 ? "" : ",").append(print(item));
  return json + "]";
}

std::string json_column(const ColumnInspection& column) {
  const std::optional<StorageInspection>& storage = column.storage;
  return format(R"({{"name":{},"type":{},"nullable":{},"bytes":{},"encodings":{}}})", json_string(column.name),
                json_string(column.type), column.nullable, storage ? json_number(storage->bytes) : "null",
                storage ? json_array(storage->encodings, json_string) : "null");
}

std::string json_layout(const LayoutInspection& node) {
  return format(R"({{"name":{},"layout":{},"rows":{},"bytes":{},"encoding":{},"problem":{},"children":{}}})",
                json_string(node.name), json_string(node.layout), node.rows, node.bytes,
                json_string_or_null(node.encoding), json_string_or_null(node.problem),
                json_array(node.children, json_layout));
}

std::string json_split(const Split& split) { return format(R"({{"begin":{},"end":{}}})", split.begin, split.end); }

/// A name on a disk need not be UTF-8, as JSON must. In one that is not, the bytes beyond ASCII are escaped as in a
/// URL.
std::string json_name(const std::string& name) {
  if (kernels::is_utf8(name)) return json_string(name);
  std::string text;
  for (const char byte : name) {
    const auto code = static_cast<uint8_t>(byte);
    text += code < 0x80 ? std::string(1, byte) : format("%{:02X}", code);
  }
  return json_string(text);
}

std::string json_file(const FileInspection& file) {
  return format(R"({{"path":{},"format":{},"bytes":{},"rows":{}}})", json_name(file.path),
                json_string_or_null(file.format), file.bytes, json_number(file.rows));
}

std::string json_partition(const PartitionInspection& partition) {
  std::string keys;
  for (const auto& [key, text] : partition.keys) {
    keys += format("{}{}:{}", keys.empty() ? "" : ",", json_name(key), text ? json_name(*text) : "null");
  }
  return format(R"({{"keys":{{{}}},"files":{},"bytes":{},"rows":{}}})", keys, partition.files, partition.bytes,
                json_number(partition.rows));
}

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

std::string to_json(const Inspection& inspection) {
  return format(
      R"({{"format":{},"bytes":{},"rows":{},"columns":{},"layout":{},"splits":{},"files":{},"partitions":{}}})",
      json_string_or_null(inspection.format), json_number(inspection.bytes), json_number(inspection.rows),
      json_array(inspection.columns, json_column), inspection.layout ? json_layout(*inspection.layout) : "null",
      json_array(inspection.splits, json_split), json_array(inspection.files, json_file),
      json_array(inspection.partitions, json_partition));
}

}  // namespace tailrace
