#include "api/access.h"
#include "api/report.h"
#include "base/damage.h"
#include "dataset/widening.h"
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
  const std::optional<vortex::ColumnStorage>& storage = column.storage;
  return format(R"({{"name":{},"type":{},"nullable":{},"bytes":{},"encodings":{}}})", json_string(column.name),
                json_string(column.type), column.nullable, storage ? json_number(storage->bytes) : "null",
                storage ? json_array(storage->encodings, json_string) : "null");
}

std::string json_layout(const vortex::LayoutSummary& node) {
  return format(R"({{"name":{},"layout":{},"rows":{},"bytes":{},"encoding":{},"problem":{},"children":{}}})",
                json_string(node.name), json_string(node.layout), node.rows, node.bytes,
                json_string_or_null(node.encoding), json_string_or_null(node.problem),
                json_array(node.children, json_layout));
}

std::string json_split(const Split& split) { return format(R"({{"begin":{},"end":{}}})", split.begin, split.end); }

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
  // Text would have to be parsed to find its splits, which then could be reached only by parsing it again.
  if (inspection.rows && state.format != nullptr && !state.format->is_text) inspection.splits = splits_of(file);
  return inspection;
}

std::string to_json(const Inspection& inspection) {
  return format(R"({{"format":{},"bytes":{},"rows":{},"columns":{},"layout":{},"splits":{}}})",
                json_string_or_null(inspection.format), json_number(inspection.bytes), json_number(inspection.rows),
                json_array(inspection.columns, json_column),
                inspection.layout ? json_layout(*inspection.layout) : "null",
                json_array(inspection.splits, json_split));
}

}  // namespace tailrace
