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

/// Such as Int32 or Float64, to which pandas would cast the column.
bool is_nullable_number(std::string_view dtype) {
  return dtype.starts_with("Int") || dtype.starts_with("UInt") || dtype.starts_with("Float");
}

/// "object" makes pandas go by the Arrow type. But that would turn integers with nulls into floats, so a column that
/// had a nullable dtype gets the nullable one of its type.
std::string dtype_for(const Field& column, std::string_view old_dtype) {
  const Type& type = *column.type;
  const bool was_nullable = is_nullable_number(old_dtype) || old_dtype.ends_with("[pyarrow]");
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

/// A description may be stale from the start, since pyarrow keeps it through `select` and `set_column`. One that is
/// true keeps its bytes.
std::string true_pandas_description(const std::string& stored, const Field& schema, const Field& original,
                                    SameRows same_rows) {
  Json description = Json::parse(stored, "pandas' metadata");
  const ColumnsByName before = columns_by_name(original);
  const ColumnsByName after = columns_by_name(schema);

  Json columns = Json::array();
  bool has_new_types = false;
  for (Json entry : description["columns"].items) {
    const auto old_column = before.find(described_name(entry));
    const auto new_column = after.find(described_name(entry));
    if (new_column == after.end()) continue;
    const std::string old_dtype = entry["numpy_type"].text;
    const std::string new_dtype = dtype_for(*new_column->second, old_dtype);
    const bool was_stale = is_nullable_number(old_dtype) && new_dtype != old_dtype;
    if (was_stale || old_column == before.end() || !keeps_type(*old_column->second, *new_column->second)) {
      entry.set("numpy_type", Json::string(new_dtype));
      entry.set("pandas_type", Json::string("object"));
      entry.set("metadata", {});
      has_new_types = true;
    }
    columns.items.push_back(std::move(entry));
  }

  Json index = Json::array();
  for (const Json& level : description["index_columns"].items) {
    const bool is_column = level.kind == Json::Kind::kString;
    if (is_column ? after.contains(level.text) : same_rows == SameRows::kYes) index.items.push_back(level);
  }

  if (!has_new_types && columns.items.size() == description["columns"].items.size() &&
      index.items.size() == description["index_columns"].items.size()) {
    return stored;
  }
  description.set("columns", std::move(columns));
  description.set("index_columns", std::move(index));
  return description.to_string();
}

using NewNames = std::unordered_map<std::string_view, std::string_view>;

std::string renamed_pandas_description(const std::string& stored, const NewNames& new_names) {
  Json description = Json::parse(stored, "pandas' metadata");
  Json columns = description["columns"];
  for (Json& entry : columns.items) {
    const auto found = new_names.find(described_name(entry));
    if (found == new_names.end()) continue;
    for (const char* key : {"name", "field_name"}) entry.set(key, Json::string(std::string(found->second)));
  }
  Json index = description["index_columns"];
  for (Json& level : index.items) {
    const auto found = new_names.find(level.text);
    if (level.kind == Json::Kind::kString && found != new_names.end()) level.text = found->second;
  }
  description.set("columns", std::move(columns));
  description.set("index_columns", std::move(index));
  // It says that the names stand for numbers or tuples, which the new ones need not.
  description.set("column_indexes", Json::array());
  return description.to_string();
}

bool is_schema_copy(std::string_view key) { return std::ranges::count(kSchemaCopyKeys, key) != 0; }

}  // namespace

Field with_true_metadata(Field schema, const Field& original, SameRows same_rows) {
  schema.metadata.clear();
  const bool same_columns = original.metadata.empty() || keeps_columns(original, schema);
  for (const auto& [key, value] : original.metadata) {
    if (key == kPandasKey) {
      try {
        schema.metadata.emplace_back(key, true_pandas_description(value, schema, original, same_rows));
      } catch (const Error&) {
        // What cannot be parsed, such as a NaN among a frame's attrs, cannot be corrected either.
        if (same_columns && same_rows == SameRows::kYes) schema.metadata.emplace_back(key, value);
      }
    } else if (same_columns || !is_schema_copy(key)) {
      schema.metadata.emplace_back(key, value);
    }
  }
  return schema;
}

Field with_names(const Field& schema, const std::vector<std::string>& names) {
  std::vector<Field> columns = schema.type->fields;
  NewNames new_names;
  for (size_t i = 0; i < columns.size(); ++i) {
    if (names[i] != columns[i].name) new_names.emplace(schema.type->fields[i].name, names[i]);
    columns[i].name = names[i];
  }
  if (new_names.empty()) return schema;

  Metadata metadata;
  for (const auto& [key, value] : schema.metadata) {
    try {
      if (is_schema_copy(key)) continue;
      metadata.emplace_back(key, key == kPandasKey ? renamed_pandas_description(value, new_names) : value);
    } catch (const Error&) {
      continue;  // What cannot be parsed cannot be corrected, and is no longer true.
    }
  }
  return make_schema(std::move(columns), std::move(metadata));
}

}  // namespace tailrace
