// The table that one call of read_tailrace reads, and its columns as DuckDB sees them.
#pragma once

#include <map>
#include <mutex>

#include "duckdb/function/table/arrow.hpp"
#include "host.h"

namespace tailrace::duck {

/// A column that is not in the files. All but the last have the meaning that they have in read_parquet.
enum class Generated { kFileName, kFileIndex, kFileRowNumber, kRowId, kNothing };

struct KnownValues : ColumnStatistics {
  std::optional<uint64_t> longest_string = {};
};

struct QueryColumn;

struct OpenTable {
  OpenTable(File opened, Lifetime its_lifetime) : file(std::move(opened)), lifetime(its_lifetime) {}

  File file;
  Lifetime lifetime;
  /// Of a table that is one file, since the library names a file in errors only where there may be several.
  std::string only_path;
  /// Of the stored columns, and then of `added`.
  duckdb::vector<LogicalType> types;
  duckdb::vector<duckdb::Identifier> names;
  /// The generated columns that were asked for by an argument, and so are among those of `*`.
  std::vector<Generated> added;
  /// For a stored column that cannot be read as DuckDB would expect, the message with which a scan of it fails.
  std::map<idx_t, std::string> refusals;

  /// The planner asks many times over, and a folder's statistics come from all of its footers.
  KnownValues statistics(ClientContext& client, const QueryColumn& column) const;

 private:
  mutable std::mutex mutex_;
  mutable std::map<ColumnPath, KnownValues> statistics_;
};

/// `paths` is one or a list, and `arguments` are the named ones.
std::shared_ptr<OpenTable> open_table(ClientContext& client, const Value& paths,
                                      const duckdb::named_argument_map_t& arguments);

/// Declares those named arguments.
void add_table_arguments(duckdb::TypedKwargs& arguments);

/// The generated columns, which a query may name whatever the arguments were.
duckdb::virtual_column_map_t virtual_columns(const OpenTable& table);

/// A column of the table, or a field within one, as a query reads it.
struct QueryColumn {
  LogicalType type;

  /// If present, the members below do not apply.
  std::optional<Generated> generated = {};

  ColumnPath path = {};
  /// How DuckDB imports it, and as what. That is then cast, if it is not `type`.
  std::shared_ptr<const duckdb::ArrowType> arrow = {};
  LogicalType imported_type = {};
  bool has_string_views = false;

  /// Whether the library's filters and bounds mean for it just what DuckDB's do.
  bool is_comparable = false;

  /// If it cannot be read, the message with which a scan of it fails. It then has no more than a path.
  std::string refusal = {};

  bool is_cast() const { return !generated && type != imported_type; }
};

QueryColumn query_column(ClientContext& client, const OpenTable& table, const duckdb::ColumnIndex& index);

/// The same for the stored column or field at `path`, without a cast.
QueryColumn stored_column(ClientContext& client, const OpenTable& table, const ColumnPath& path);

/// Whether DuckDB may ask for the fields of a column by themselves.
bool has_separate_fields(const LogicalType& type);

struct BoundTable final : duckdb::FunctionData {
  explicit BoundTable(std::shared_ptr<const OpenTable> opened) : table(std::move(opened)) {}

  duckdb::unique_ptr<FunctionData> Copy() const override { return duckdb::make_uniq<BoundTable>(table); }
  bool Equals(const FunctionData& other) const override { return table == other.Cast<BoundTable>().table; }

  /// A prepared statement reads the files as they are when it runs.
  bool SupportStatementCache() const override { return false; }

  std::shared_ptr<const OpenTable> table;
};

/// As with_duckdb_errors(), for work that reads `table`.
template <class Work>
decltype(auto) with_errors_of(const OpenTable& table, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    const std::string message = error.what();
    const bool names_file = message.find(table.only_path) != std::string::npos;
    throw_for_duckdb(names_file ? error : Error(error.code(), table.only_path + ": " + message));
  }
}

inline const OpenTable& table_of(const duckdb::FunctionData& bound) { return *bound.Cast<BoundTable>().table; }

}  // namespace tailrace::duck
