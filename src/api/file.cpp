#include "tailrace/file.h"

#include <unordered_set>

#include "api/access.h"
#include "api/open.h"
#include "api/table_files.h"
#include "arrow/c_schema.h"
#include "arrow/c_stream.h"
#include "arrow/extensions.h"
#include "base/error.h"
#include "dataset/dataset.h"
#include "dataset/table_statistics.h"
#include "dataset/true_metadata.h"
#include "expr/bind.h"
#include "expr/literal_array.h"
#include "scan/lookup_cache.h"
#include "values/calendar.h"
#include "values/print.h"

namespace tailrace {
namespace {

bool has_other_strings(const Field& field, BytesLayout layout) {
  if (field.type->shape() == Shape::kBytes) return field.form.bytes != layout;
  return std::ranges::any_of(field.type->fields, [&](const Field& child) { return has_other_strings(child, layout); });
}

Field with_strings(const Field& schema, StringLayout strings) {
  const BytesLayout layout = strings == StringLayout::kViews   ? BytesLayout::kViews
                             : strings == StringLayout::kLarge ? BytesLayout::kOffsets64
                                                               : BytesLayout::kOffsets32;
  if (!has_other_strings(schema, layout)) return schema;  // A wide schema is costly to copy.
  return transform_fields(schema, [&](Field& field) {
    if (field.type->shape() == Shape::kBytes) field.form.bytes = layout;
  });
}

/// Makes dictionaries of the fields of `parent` at `paths`, whose first `depth` steps have led to it.
Field with_dictionaries(Field parent, std::span<const ColumnPath> paths, size_t depth) {
  std::vector<Field> fields = parent.type->fields;
  for (const ColumnPath& path : paths) {
    Field& field = fields[path[depth]];
    if (depth + 1 < path.size()) {
      field = with_dictionaries(std::move(field), {&path, 1}, depth + 1);
    } else if (!field.form.dictionary) {
      make_dictionary(field, NumberType::kI32);
    }
  }
  parent.type = with_fields(parent.type, std::move(fields));
  return parent;
}

Field with_dictionaries(const Field& schema, const std::vector<std::string>& names) {
  if (names.empty()) return schema;
  const ColumnFinder finder(schema);
  std::vector<ColumnPath> paths;
  paths.reserve(names.size());
  for (const std::string& name : names) {
    paths.push_back(
        at_place([] { return "dictionaries, among the result's columns"; }, [&] { return finder.find(name); }));
  }
  return with_dictionaries(schema, paths, 0);
}

/// The name of each column once `renames` have been applied, all at once.
std::vector<std::string> new_names(const Field& schema, const decltype(ScanOptions::rename)& renames) {
  const ColumnFinder finder(schema);
  std::vector<std::string> names;
  for (const Field& column : schema.type->fields) names.push_back(column.name);
  std::vector<bool> is_renamed(names.size());
  for (const auto& rename : renames) {
    const auto& [old_name, new_name] = rename;
    const ColumnPath path =
        at_place([] { return "rename, among the result's columns"; }, [&] { return finder.find(rename.first); });
    if (path.size() > 1) {
      fail(ErrorCode::kInvalidArgument, "rename cannot reach into a struct; add \"{}\" to columns, and rename that",
           old_name);
    }
    if (is_renamed[path[0]]) fail(ErrorCode::kInvalidArgument, "rename has \"{}\" twice", old_name);
    is_renamed[path[0]] = true;
    names[path[0]] = new_name;
  }
  const std::unordered_multiset<std::string_view> taken(names.begin(), names.end());
  for (const auto& [old_name, new_name] : renames) {
    if (taken.count(new_name) > 1) {
      fail(ErrorCode::kInvalidArgument, "rename would give two columns the name \"{}\"", new_name);
    }
  }
  return names;
}

ScanSpec bind_spec(ScanOptions& options, const Field& schema) {
  const auto share = [](std::vector<uint64_t>& rows) {
    return std::make_shared<const std::vector<uint64_t>>(std::move(rows));
  };
  ScanSpec spec{.columns = std::move(options.columns),
                .exclude = std::move(options.exclude),
                .offset = options.offset,
                .limit = options.limit,
                .row_index_column = std::move(options.row_index_column),
                .batch_rows = options.batch_rows};
  if (options.where) spec.where = bind_filter(*options.where, schema);
  if (options.prune) spec.prune = bind_filter(*options.prune, schema);
  spec.column_paths = std::move(options.column_paths);
  if (options.rows) spec.rows = share(*options.rows);
  if (!options.deleted_rows.empty()) spec.deleted_rows = share(options.deleted_rows);
  if (options.row_range) spec.row_range = {options.row_range->first, options.row_range->second};
  for (const auto& fill : options.fill_null) {
    spec.fill_null.emplace_back(fill.first,
                                [value = fill.second](const Field& field) { return literal_array(value, field); });
  }
  return spec;
}

/// A stored integer as the value that it stands for, or null if no literal can hold it.
Literal integer_literal(const Int256& stored, const Type& type) {
  if (type.kind == Kind::kDecimal) return Literal::Decimal{printed(print_decimal, stored, type.scale)};
  const auto ticks = static_cast<int64_t>(stored.low());
  if (type.kind == Kind::kNumber) return is_unsigned(type.number) ? Literal(static_cast<uint64_t>(ticks)) : ticks;
  if (type.kind == Kind::kDate) {
    const int64_t days = floor_divide(ticks, ticks_per_day(type.unit)).quotient;
    return std::in_range<int32_t>(days) ? Literal(Literal::Date{static_cast<int32_t>(days)}) : Literal();
  }
  if (!type.has_number()) return {};
  const auto [seconds, fraction] = floor_divide(ticks, ticks_per_second(type.unit));
  const int64_t nanoseconds = fraction * (kNanosPerSecond / ticks_per_second(type.unit));
  if (type.kind == Kind::kTimestamp) return Literal::Timestamp{seconds, nanoseconds};
  if (type.kind == Kind::kDuration) return Literal::Duration{seconds, nanoseconds};
  if (seconds < 0 || seconds > kSecondsPerDay) return {};
  return Literal::Time{seconds * kNanosPerSecond + nanoseconds};
}

Literal bound_literal(const Scalar& bound, const Type& type) {
  if (const auto* flag = std::get_if<bool>(&bound)) return *flag;
  if (const auto* number = std::get_if<double>(&bound)) return *number;
  if (const auto* integer = std::get_if<Int256>(&bound)) return integer_literal(*integer, type);
  if (const auto* bytes = std::get_if<std::string>(&bound)) {
    return type.kind == Kind::kUtf8 ? Literal(*bytes) : Literal(Literal::Binary{*bytes});
  }
  return {};
}

}  // namespace

File File::open(const std::string& path, const Options& options) { return open(path, options, {}); }

File File::open(std::shared_ptr<const Source> source, const Options& options) {
  return open(std::move(source), options, {});
}

File File::open(const std::string& path, const Options& options, const Context& context) {
  return open_paths({&path, 1}, options, context);
}

File File::open(std::shared_ptr<const Source> source, const Options& options, const Context& context) {
  if (!source) fail(ErrorCode::kInvalidArgument, "the source is null");
  return open_bytes(FileBytes(std::move(source), "the source"), options, context);
}

File File::open_all(const FileSet& files, const Options& options, const Context& context) {
  Options all = options;
  if (files.schema != nullptr) all.emplace_back("schema", schema_option(*files.schema));
  const std::shared_ptr<FileSystem> file_system = files.file_system ? files.file_system : local_file_system();
  return open_locations({.file_system = file_system, .locations = files.paths, .is_list = true}, all, context);
}

File File::open(ArrowArrayStream* stream) {
  return Access::make(File::State{.input = stream_input(stream), .name = "an Arrow stream"});
}

void File::export_schema(ArrowSchema* out) const {
  tailrace::export_schema(with_strings(state_->table->schema(), StringLayout::kOffsets), out);
}

std::optional<uint64_t> File::num_rows() const { return known_rows(*state_->table); }

ColumnStatistics File::statistics(std::string_view column) const {
  return statistics_at(ColumnFinder(state_->table->schema()).find(column));
}

ColumnStatistics File::statistics_at(const ColumnPath& column) const {
  const Table& table = *state_->table;
  const ColumnPath path = checked_path(table.schema(), column);
  const TypePtr type = field_at(table.schema(), path).type;
  Scheduler scheduler({});
  const Statistics known = table_statistics(table, path, scheduler);
  ColumnStatistics found{bound_literal(known.min, *type), bound_literal(known.max, *type), known.null_count,
                         known.nan_count};
  found.min_is_exact = known.min_is_exact && !found.min.is_null();
  found.max_is_exact = known.max_is_exact && !found.max.is_null();
  return found;
}

std::vector<Part> File::parts() const {
  if (!state_->many) {
    return {{.file = *this,
             .path = state_->name,
             .bytes = state_->bytes ? std::optional(state_->bytes->size()) : std::nullopt}};
  }
  const auto& [dataset, files] = *state_->many;
  std::vector<Part> parts;
  parts.reserve(dataset->fragment_count());
  for (size_t i = 0; i < dataset->fragment_count(); ++i) {
    const FoundFile& found = files->stored()[dataset->fragment(i).file];
    const std::string& path = found.info.path;
    const std::shared_ptr<const Dataset> part = dataset->part(i);
    const TableOrigin origin{{state_->origin->file_system, {path}, /*is_list=*/true}, {found}};
    const File file = Access::make(State{.table = part,
                                         .name = path,
                                         .origin = std::make_shared<const TableOrigin>(origin),
                                         .many = ManyFiles{part, files},
                                         .cache = state_->cache});
    parts.push_back({file, path, found.info.size, dataset->keys(i)});
  }
  return parts;
}

Scan File::scan(ScanOptions options, Context context) const {
  auto counters = std::make_shared<Counters>();
  const ResourceScope scope(std::make_shared<Resources>(context.allocator, counters));
  ScanSpec spec = bind_spec(options, state_->table->schema());
  // A table's first scan may well be its only one, and so keeps nothing.
  if (state_->cache && spec.is_lookup() && state_->cache->note_lookup()) spec.cache = state_->cache;
  ScanPlan plan(state_->table, std::move(spec));
  const SameRows same_rows = plan.spec().may_leave_rows_out() ? SameRows::kNo : SameRows::kYes;
  Field declared =
      with_true_metadata(with_dictionaries(plan.schema(), options.dictionaries), state_->table->schema(), same_rows);
  if (!options.rename.empty()) declared = with_names(declared, new_names(declared, options.rename));
  const Field schema = with_strings(declared, options.strings);
  return Access::make(Scan::State{.plan = std::move(plan),
                                  .schema = schema,
                                  .written_schema = options.strings == StringLayout::kOffsets ? declared : schema,
                                  .context = std::move(context),
                                  .counters = std::move(counters),
                                  .origin = state_->origin});
}

}  // namespace tailrace
