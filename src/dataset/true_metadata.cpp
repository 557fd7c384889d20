// pandas' description is JSON under the key "pandas". The parts that matter here are:
//
//   {"index_columns": ["id", {"kind": "range", "start": 0, "stop": 3, ...}],
//    "columns": [{"field_name": "id", "pandas_type": "int32", "numpy_type": "Int32", "metadata": null, ...}]}
#include "dataset/true_metadata.h"

#include <algorithm>
#include <unordered_map>

#include "base/error.h"
#include "dataset/widening.h"
#include "text/json.h"

namespace tailrace {
namespace {

using text::Json;

constexpr std::string_view kPandasKey = "pandas";
constexpr std::string_view kSchemaCopyKeys[] = {"org.apache.spark.sql.parquet.row.metadata", "parquet.avro.schema",
                                                "avro.schema", "iceberg.schema", "huggingface"};

using ColumnsByName = std::unordered_map<std::string_view, const Field*>;

ColumnsByName columns_by_name(const Field& schema) {
  ColumnsByName columns;
  for (const Field& column : schema.type->fields) columns.emplace(column.name, &column);
  return columns;
}

bool keeps_type(const Field& before, const Field& after) {
  return same_values(before.type, after.type) &&
         before.form.dictionary.has_value() == after.form.dictionary.has_value();
}

bool keeps_columns(const Field& original, const Field& schema) {
  return std::ranges::equal(original.type->fields, schema.type->fields, [](const Field& before, const Field& after) {
    return before.name == after.name && keeps_type(before, after);
  });
}

/// The dtype of a column whose type has changed. "object" makes pandas go by the Arrow type. But that would turn
/// integers with nulls into floats, so a nullable dtype such as Int32 becomes the nullable one of the new type.
std::string changed_dtype(std::string_view old_dtype, const Field& column) {
  const Type& type = *column.type;
  const bool was_nullable = old_dtype.starts_with("Int") || old_dtype.starts_with("UInt") ||
                            old_dtype.starts_with("Float") || old_dtype.ends_with("[pyarrow]");
  if (!was_nullable || type.kind != Kind::kNumber || type.number == NumberType::kF16 || column.form.dictionary) {
    return "object";
  }
  const char* family = type.has_float() ? "Float" : is_unsigned(type.number) ? "UInt" : "Int";
  return format("{}{}", family, 8 * type.width());
}

/// Old releases of pyarrow wrote no "field_name".
const std::string& described_name(const Json& entry) {
  return (entry["field_name"] ? entry["field_name"] : entry["name"]).text;
}

std::string true_pandas_description(std::string_view stored, const Field& schema, const Field& original,
                                    SameRows same_rows) {
  Json description = Json::parse(stored, "pandas' metadata");
  const ColumnsByName before = columns_by_name(original);
  const ColumnsByName after = columns_by_name(schema);

  Json columns = Json::array();
  for (Json entry : description["columns"].items) {
    const auto old_column = before.find(described_name(entry));
    const auto new_column = after.find(described_name(entry));
    if (new_column == after.end()) continue;
    if (old_column == before.end() || !keeps_type(*old_column->second, *new_column->second)) {
      entry.set("numpy_type", Json::string(changed_dtype(entry["numpy_type"].text, *new_column->second)));
      entry.set("pandas_type", Json::string("object"));
      entry.set("metadata", {});
    }
    columns.items.push_back(std::move(entry));
  }

  Json index = Json::array();
  for (const Json& level : description["index_columns"].items) {
    const bool is_column = level.kind == Json::Kind::kString;
    if (is_column ? after.contains(level.text) : same_rows == SameRows::kYes) index.items.push_back(level);
  }
  description.set("columns", std::move(columns));
  description.set("index_columns", std::move(index));
  return description.to_string();
}

}  // namespace

Field with_true_metadata(Field schema, const Field& original, SameRows same_rows) {
  schema.metadata.clear();
  const bool same_columns = original.metadata.empty() || keeps_columns(original, schema);
  for (const auto& [key, value] : original.metadata) {
    if (key == kPandasKey && !(same_columns && same_rows == SameRows::kYes)) {
      try {
        schema.metadata.emplace_back(key, true_pandas_description(value, schema, original, same_rows));
      } catch (const Error&) {
        continue;  // What cannot be parsed cannot be corrected, and the table is whole without it.
      }
    } else if (same_columns || std::ranges::find(kSchemaCopyKeys, key) == std::end(kSchemaCopyKeys)) {
      schema.metadata.emplace_back(key, value);
    }
  }
  return schema;
}

}  // namespace tailrace
