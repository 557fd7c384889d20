#include "table.h"

#include "api/engine_columns.h"
#include "api/open.h"
#include "api/threaded_file_system.h"
#include "arrow_export.h"
#include "duckdb/common/arrow/schema_metadata.hpp"
#include "duckdb/common/multi_file/multi_file_reader.hpp"
#include "duckdb/common/type_visitor.hpp"
#include "duckdb/common/types/decimal.hpp"
#include "enums.h"
#include "file_system.h"

namespace tailrace::duck {
namespace {

struct VirtualColumn {
  Generated kind;
  duckdb::column_t id;
  const char* name;
  LogicalTypeId type;
};

std::array<VirtualColumn, 5> all_virtual_columns() {
  using Reader = duckdb::MultiFileReader;
  return {
      {{Generated::kFileName, Reader::COLUMN_IDENTIFIER_FILENAME, "filename", LogicalTypeId::VARCHAR},
       {Generated::kFileIndex, Reader::COLUMN_IDENTIFIER_FILE_INDEX, "file_index", LogicalTypeId::UBIGINT},
       {Generated::kFileRowNumber, Reader::COLUMN_IDENTIFIER_FILE_ROW_NUMBER, "file_row_number", LogicalTypeId::BIGINT},
       {Generated::kRowId, duckdb::COLUMN_IDENTIFIER_ROW_ID, "rowid", LogicalTypeId::BIGINT},
       {Generated::kNothing, duckdb::COLUMN_IDENTIFIER_EMPTY, "", LogicalTypeId::BOOLEAN}}};
}

/// The part of a field's type that DuckDB has no type for, if there is one.
std::optional<std::string> lacking_type(const ArrowSchema& field) {
  const std::string_view format = field.format;
  if (format.starts_with("d:")) {
    const int precision = std::stoi(field.format + 2);
    const int scale = std::stoi(field.format + format.find(',') + 1);
    if (precision > duckdb::Decimal::MAX_WIDTH_DECIMAL || scale < 0 || scale > precision) {
      return "decimal(" + std::to_string(precision) + ", " + std::to_string(scale) + ")";
    }
  }
  if (format.starts_with("+w:")) {
    const idx_t size = std::stoull(field.format + 3);
    if (size == 0 || size > duckdb::ArrayType::MAX_ARRAY_SIZE) return "an array of " + std::to_string(size) + " values";
  }
  duckdb::identifier_set_t names;
  for (const ArrowSchema* child : std::span(field.children, field.n_children)) {
    if (format == "+s" && !names.emplace(std::string(child->name)).second) {
      return "a struct with two fields named \"" + std::string(child->name) + "\"";
    }
    if (std::optional<std::string> lacking = lacking_type(*child)) return lacking;
  }
  return std::nullopt;
}

/// A column whose type DuckDB lacks is shown as a BLOB, so that only a query that reads it fails.
LogicalType shown_type(ClientContext& client, ArrowSchema& field) {
  if (lacking_type(field)) return LogicalType::BLOB;
  const LogicalType type = duckdb::ArrowType::GetArrowLogicalType(client, field)->GetDuckType(true);
  const std::string enums = duckdb::ArrowSchemaMetadata(field.metadata).GetOption(kEnumsKey);
  return enums.empty() ? type : restore_enums(type, enums);
}

bool compares_alike(const QueryColumn& column, std::string_view format) {
  if (column.arrow->HasExtension()) return column.type.id() == LogicalTypeId::UUID;
  switch (column.type.id()) {
    case LogicalTypeId::VARCHAR:
    case LogicalTypeId::BLOB: return column.has_string_views;
    case LogicalTypeId::DATE: return format == "tdD";  // DuckDB drops the rest of a day from milliseconds.
    case LogicalTypeId::BOOLEAN:
    case LogicalTypeId::TIME:
    case LogicalTypeId::TIME_NS: return true;
    default: return column.type.IsNumeric() || format.starts_with("ts");
  }
}

std::vector<std::string> path_list(const Value& paths) {
  const bool is_list = paths.type().id() == LogicalTypeId::LIST && !paths.IsNull();
  std::vector<std::string> list;
  for (const Value& path : is_list ? duckdb::ListValue::GetChildren(paths) : duckdb::vector<Value>{paths}) {
    if (path.IsNull()) throw duckdb::BinderException("read_tailrace cannot take NULL as a path");
    list.push_back(duckdb::StringValue::Get(path));
  }
  return list;
}

/// From a struct such as {'zip': 'VARCHAR'}.
void add_type_options(ClientContext& client, const std::string& argument, const Value& types, Options& options) {
  if (types.type().id() != LogicalTypeId::STRUCT) {
    throw duckdb::BinderException("%s must be a struct of columns and their types, such as {'zip': 'VARCHAR'}",
                                  argument);
  }
  const duckdb::vector<Value>& values = duckdb::StructValue::GetChildren(types);
  for (idx_t i = 0; i < values.size(); ++i) {
    const duckdb::Identifier& name = duckdb::StructType::GetChildName(types.type(), i);
    const ArrowExport as_arrow(client, {name}, {duckdb::TransformStringToLogicalType(values[i].ToString(), client)});
    options.emplace_back("types." + name, type_option(as_arrow.schema()));
  }
}

void add_generated_column(OpenTable& table, Generated kind, const std::string& name, const LogicalType& type) {
  if (std::ranges::count(table.names, duckdb::Identifier(name)) != 0) {
    throw duckdb::BinderException("Cannot add the column \"%s\", since the table has one of that name", name);
  }
  table.added.push_back(kind);
  table.names.emplace_back(name);
  table.types.push_back(type);
}

/// The library keeps `id` of one file and `ID` of another apart. To DuckDB they are one name, so a query of either
/// would silently find nulls in the other's files.
void refuse_names_that_differ_in_case(OpenTable& table) {
  duckdb::identifier_map_t<idx_t> first_of_name;
  for (idx_t column = 0; column < table.names.size(); ++column) {
    const idx_t first = first_of_name.try_emplace(table.names[column], column).first->second;
    const std::string& name = table.names[column].GetIdentifierName();
    const std::string& first_name = table.names[first].GetIdentifierName();
    if (name == first_name) continue;
    table.refusals[first] = table.refusals[column] = duckdb::StringUtil::Format(
        "The files have the columns \"%s\" and \"%s\", which differ only in case. Read each kind of file by itself, "
        "and "
        "join them with UNION ALL BY NAME",
        first_name, name);
  }
}

void add_stored_columns(ClientContext& client, OpenTable& table) {
  duckdb::ArrowSchemaWrapper schema;
  export_engine_schema(table.file, &schema.arrow_schema);
  restore_intervals(schema.arrow_schema);
  for (ArrowSchema* field : std::span(schema.arrow_schema.children, schema.arrow_schema.n_children)) {
    const std::string name = field->name;
    table.names.emplace_back(name.empty() ? "C" + std::to_string(table.names.size()) : name);
    table.types.push_back(shown_type(client, *field));
  }
  if (table.types.empty()) throw duckdb::InvalidInputException("The table has no columns, and DuckDB needs one");
  if (table.only_path.empty()) refuse_names_that_differ_in_case(table);
  duckdb::QueryResult::DeduplicateColumns(table.names);
}

}  // namespace

KnownValues OpenTable::statistics(ClientContext& client, const QueryColumn& column) const {
  const std::lock_guard lock(mutex_);
  if (const auto known = statistics_.find(column.path); known != statistics_.end()) return known->second;
  KnownValues known{file.statistics_at(column.path)};
  if (column.has_string_views)
    known.longest_string = longest_string(file, column.path, query_context(client, lifetime));
  return statistics_[column.path] = known;
}

void add_table_arguments(duckdb::TypedKwargs& arguments) {
  arguments.Add("filename", LogicalType::ANY)
      .Add("file_row_number", LogicalType::BOOLEAN)
      .Add("hive_partitioning", LogicalType::BOOLEAN)
      .Add("hive_types", LogicalType::ANY)
      .Add("union_by_name", LogicalType::BOOLEAN)
      .Add("types", LogicalType::ANY)
      .Add("verify_checksums", LogicalType::BOOLEAN);
}

std::shared_ptr<OpenTable> open_table(ClientContext& client, const Value& paths,
                                      const duckdb::named_argument_map_t& arguments) {
  Locations where{.file_system = client_file_system(client), .locations = path_list(paths)};
  // As in read_parquet, the folders above a file count even if it is named alone.
  where.is_list = where.locations.size() != 1 || where.locations.front().find('=') != std::string::npos;
  const bool has_store = std::ranges::any_of(where.locations, is_in_store);
  if (has_store) where.file_system = with_request_threads(where.file_system);

  // The table lives for one query, and a cache would lie outside DuckDB's memory limit.
  Options options = {{"cache_bytes", "0"}};
  std::string filename_column;
  bool has_row_numbers = false;
  for (const auto& [name, value] : arguments) {
    if (value.IsNull()) throw duckdb::BinderException("%s cannot be NULL", name);
    if (name == "filename") {
      const bool is_name = value.type().id() == LogicalTypeId::VARCHAR;
      filename_column = is_name ? value.ToString() : value.GetValue<bool>() ? "filename" : "";
    } else if (name == "file_row_number") {
      has_row_numbers = value.GetValue<bool>();
    } else if (name == "hive_partitioning") {
      where.has_partitions = value.GetValue<bool>();
    } else if (name == "hive_types" || name == "types") {
      add_type_options(client, name.GetIdentifierName(), value, options);
    } else if (name == "verify_checksums") {
      options.emplace_back("verify_checksums", value.ToString());
    }
  }

  const Lifetime lifetime = has_store ? Lifetime::kBeyondQuery : Lifetime::kWithinQuery;
  const auto table =
      std::make_shared<OpenTable>(open_locations(std::move(where), options, query_context(client, lifetime)), lifetime);
  if (const std::vector<PinnedFile> files = pinned_files(table->file); files.size() == 1) {
    table->only_path = files.front().info.path;
  }
  add_stored_columns(client, *table);
  if (has_row_numbers) add_generated_column(*table, Generated::kFileRowNumber, "file_row_number", LogicalType::BIGINT);
  if (!filename_column.empty())
    add_generated_column(*table, Generated::kFileName, filename_column, LogicalType::VARCHAR);
  return table;
}

duckdb::virtual_column_map_t virtual_columns(const OpenTable& table) {
  duckdb::virtual_column_map_t columns;
  for (const VirtualColumn& column : all_virtual_columns()) {
    if (std::ranges::count(table.added, column.kind) != 0) continue;
    columns.emplace(column.id, duckdb::TableColumn(column.name, column.type));
  }
  return columns;
}

QueryColumn stored_column(ClientContext& client, const OpenTable& table, const ColumnPath& path) {
  duckdb::ArrowSchemaWrapper exported;
  ArrowSchema& field = exported.arrow_schema;
  export_engine_field(table.file, path, &field);
  restore_intervals(field);
  if (const std::optional<std::string> lacking = lacking_type(field)) {
    const std::string name = field.name;
    return {.path = path, .refusal = "Column \"" + name + "\" has " + *lacking + ", for which DuckDB has no type"};
  }
  const std::string_view format = field.format;
  QueryColumn column{.path = path};
  column.arrow.reset(duckdb::ArrowType::GetArrowLogicalType(client, field).release());
  column.type = column.imported_type = column.arrow->GetDuckType(true);
  column.has_string_views = format == "vu" || format == "vz";
  column.is_comparable = compares_alike(column, format) && !is_stored_as_half_floats(table.file, path);
  return column;
}

QueryColumn query_column(ClientContext& client, const OpenTable& table, const duckdb::ColumnIndex& index) {
  const idx_t primary = index.GetPrimaryIndex();
  for (const VirtualColumn& column : all_virtual_columns()) {
    if (column.id == primary) return {.type = column.type, .generated = column.kind};
  }
  const size_t stored_count = table.types.size() - table.added.size();
  if (primary >= stored_count) return {.type = table.types[primary], .generated = table.added[primary - stored_count]};

  ColumnPath path = {static_cast<uint32_t>(primary)};
  if (const auto refused = table.refusals.find(primary); refused != table.refusals.end()) {
    return {.type = table.types[primary], .path = path, .refusal = refused->second};
  }
  for (const duckdb::ColumnIndex* step = &index; step->IsPushdownExtract();) {
    step = &step->GetChildIndex(0);
    path.push_back(static_cast<uint32_t>(step->GetPrimaryIndex()));
  }
  QueryColumn column = stored_column(client, table, path);
  column.type = index.IsPushdownExtract() ? index.GetScanType() : table.types[primary];
  column.is_comparable = column.is_comparable && !column.is_cast();
  return column;
}

bool has_separate_fields(const LogicalType& type) {
  // DuckDB would also ask for the fields within a VARIANT, and an ENUM is restored only in a whole column.
  return type.id() == LogicalTypeId::STRUCT && !duckdb::TypeVisitor::Contains(type, LogicalTypeId::VARIANT) &&
         !duckdb::TypeVisitor::Contains(type, LogicalTypeId::ENUM);
}

}  // namespace tailrace::duck
