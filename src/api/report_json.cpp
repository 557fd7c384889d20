// The reports as JSON, for `--json`.
#include "api/report.h"
#include "base/format.h"
#include "kernels/utf8.h"
#include "text/json.h"

namespace tailrace {
namespace {

using text::Json;

/// Text that is JSON already, which is written as it is.
Json json_verbatim(std::string spelt) { return {Json::Kind::kNumber, std::move(spelt)}; }

Json json_number(std::optional<uint64_t> number) { return number ? json_verbatim(std::to_string(*number)) : Json(); }
Json json_bool(bool value) { return {Json::Kind::kBool, value ? "true" : "false"}; }
Json json_string_or_null(const std::string& text) { return text.empty() ? Json() : Json::string(text); }

Json json_object(std::initializer_list<std::pair<std::string_view, Json>> members) {
  Json object = Json::object();
  for (const auto& [key, value] : members) object.set(key, value);
  return object;
}

template <class Item, class Convert>
Json json_array(const std::vector<Item>& items, const Convert& convert) {
  Json array = Json::array();
  for (const Item& item : items) array.items.push_back(convert(item));
  return array;
}

/// A name on a disk need not be UTF-8, as JSON must. In one that is not, the bytes beyond ASCII are escaped as in a
/// URL.
std::string as_utf8(const std::string& name) {
  if (kernels::is_utf8(name)) return name;
  std::string text;
  for (const char byte : name) {
    const auto code = static_cast<uint8_t>(byte);
    text += code < 0x80 ? std::string(1, byte) : format("%{:02X}", code);
  }
  return text;
}

Json json_field(const std::string& name, const std::string& type, bool nullable) {
  return json_object({{"name", Json::string(name)}, {"type", Json::string(type)}, {"nullable", json_bool(nullable)}});
}

Json json_label(const ColumnLabel& label) { return json_field(label.name, label.type, label.nullable); }

Json json_column(const ColumnInspection& column) {
  Json json = json_field(column.name, column.type, column.nullable);
  json.set("bytes", column.storage ? json_number(column.storage->bytes) : Json());
  json.set("encodings", column.storage ? json_array(column.storage->encodings, Json::string) : Json());
  json.set("codecs", column.storage ? json_array(column.storage->codecs, Json::string) : Json());
  return json;
}

Json json_column_stats(const ColumnStats& column) {
  Json json = json_label(column.label);
  json.set("min", column.min ? json_verbatim(column.min->json) : Json());
  json.set("max", column.max ? json_verbatim(column.max->json) : Json());
  json.set("null_count", json_number(column.null_count));
  return json;
}

Json json_layout(const LayoutInspection& node) {
  Json json = json_object({{"name", Json::string(node.name)},
                           {"layout", Json::string(node.layout)},
                           {"rows", json_number(node.rows)},
                           {"bytes", json_number(node.bytes)},
                           {"encoding", json_string_or_null(node.encoding)},
                           {"problem", json_string_or_null(node.problem)}});
  json.set("children", json_array(node.children, json_layout));
  return json;
}

Json json_row_group(const RowGroupInspection& group) {
  return json_object({{"rows", json_number(group.rows)}, {"bytes", json_number(group.bytes)}});
}

Json json_split(const Split& split) {
  return json_object({{"begin", json_number(split.begin)}, {"end", json_number(split.end)}});
}

Json json_file(const FileInspection& file) {
  return json_object({{"path", Json::string(as_utf8(file.path))},
                      {"format", json_string_or_null(file.format)},
                      {"bytes", json_number(file.bytes)},
                      {"rows", json_number(file.rows)}});
}

Json json_partition(const PartitionInspection& partition) {
  Json keys = Json::object();
  for (const auto& [key, text] : partition.keys) keys.set(as_utf8(key), text ? Json::string(as_utf8(*text)) : Json());
  return json_object({{"keys", keys},
                      {"files", json_number(partition.files)},
                      {"bytes", json_number(partition.bytes)},
                      {"rows", json_number(partition.rows)}});
}

}  // namespace

std::string to_json(const Inspection& inspection) {
  return json_object({{"format", json_string_or_null(inspection.format)},
                      {"bytes", json_number(inspection.bytes)},
                      {"rows", json_number(inspection.rows)},
                      {"columns", json_array(inspection.columns, json_column)},
                      {"layout", inspection.layout ? json_layout(*inspection.layout) : Json()},
                      {"row_groups", json_array(inspection.row_groups, json_row_group)},
                      {"splits", json_array(inspection.splits, json_split)},
                      {"files", json_array(inspection.files, json_file)},
                      {"partitions", json_array(inspection.partitions, json_partition)}})
      .to_string();
}

std::string to_json(const TableStats& stats) {
  return json_object({{"rows", json_number(stats.rows)}, {"columns", json_array(stats.columns, json_column_stats)}})
      .to_string();
}

std::string schema_json(const std::vector<ColumnLabel>& columns) {
  return json_object({{"columns", json_array(columns, json_label)}}).to_string();
}

}  // namespace tailrace
