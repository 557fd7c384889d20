// Filters, files, scans, runs and readers in the C API.
#include "api/access.h"
#include "api/c/handles.h"
#include "api/open.h"
#include "api/scan_options.h"
#include "array/builder.h"
#include "array/plain.h"
#include "arrow/c_array.h"
#include "arrow/c_handle.h"
#include "arrow/c_schema.h"
#include "expr/literal_array.h"

namespace tailrace::c {
namespace {

static_assert(TAILRACE_STRINGS_OFFSETS == static_cast<int>(StringLayout::kOffsets));
static_assert(TAILRACE_STRINGS_VIEWS == static_cast<int>(StringLayout::kViews));

/// The name and the value of each column.
std::vector<std::pair<std::string, Literal>> read_row(const tailrace_row* row) {
  if (row == nullptr) return {};
  const BatchImporter importer(*required(row->schema, "schema"));
  ArrowArray borrowed = *required(row->array, "array");
  if (borrowed.release != nullptr) borrowed.release = [](ArrowArray* array) { array->release = nullptr; };
  const Batch batch = importer.import(&borrowed);
  if (batch.rows != 1) fail(ErrorCode::kInvalidArgument, "values are given as one row, not {}", batch.rows);

  std::vector<std::pair<std::string, Literal>> values;
  values.reserve(batch.columns.size());
  for (size_t i = 0; i < batch.columns.size(); ++i) {
    values.emplace_back(importer.schema().type->fields[i].name, literal_at(*batch.columns[i], 0));
  }
  return values;
}

std::vector<std::string> read_names(const char* const* names) {
  std::vector<std::string> copies;
  for (; names != nullptr && *names != nullptr; ++names) copies.emplace_back(*names);
  return copies;
}

std::vector<uint64_t> read_rows(const uint64_t* rows, size_t count, const char* name) {
  if (count == 0) return {};
  return {required(rows, name), rows + count};
}

ScanOptions read_scan_options(const tailrace_scan_options& given) {
  if (given.strings > TAILRACE_STRINGS_VIEWS) fail(ErrorCode::kInvalidArgument, "strings is {}", given.strings);
  ScanOptions options{.deleted_rows = read_rows(given.deleted_rows, given.deleted_row_count, "deleted_rows"),
                      .fill_null = read_row(given.fill_null),
                      .dictionaries = read_names(given.dictionaries),
                      .batch_rows = given.batch_rows};
  if (given.columns) options.columns = read_names(given.columns);
  if (given.where) options.where = given.where->expr;
  if (given.prune) options.prune = given.prune->expr;
  if (given.rows || given.row_count != 0) options.rows = read_rows(given.rows, given.row_count, "rows");
  if (given.row_range) options.row_range = {given.row_range[0], given.row_range[1]};
  if (given.limit) options.limit = *given.limit;
  if (given.row_index_column) options.row_index_column = given.row_index_column;
  if (given.strings != 0) options.strings = static_cast<StringLayout>(given.strings);
  tailrace::read_scan_options(read_options(given.options), {}, options);
  return options;
}

void export_statistics(const File& file, std::string_view column, tailrace_statistics* out) {
  const Field& schema = Access::state(file).table->schema();
  const Field declared = field_at(schema, ColumnFinder(schema).find(column));
  const Field field{declared.name, with_nullable(declared.type, true)};
  const ColumnStatistics known = file.statistics(column);
  const std::unique_ptr<Builder> builder = Builder::make(field, 2);
  for (const Literal* bound : {&known.min, &known.max}) {
    literal_array(*bound, field)->append_to(RowRange{0, 1}, *builder);
  }

  CHandle<ArrowSchema> bounds_schema;
  CHandle<ArrowArray> bounds;
  export_schema(field, bounds_schema.get());
  export_array(builder->finish(), field, bounds.get());
  write_sized({.null_count = count_or_unknown(known.null_count),
               .nan_count = count_or_unknown(known.nan_count),
               .min_is_exact = known.min_is_exact ? 1U : 0U,
               .max_is_exact = known.max_is_exact ? 1U : 0U},
              out);
  if (out->struct_size < offsetof(tailrace_statistics, bounds) + sizeof out->bounds) return;
  bounds_schema.move_to(&out->bounds_schema);
  bounds.move_to(&out->bounds);
}

File open_with(const tailrace_open_options& given, const Context& context) {
  const std::shared_ptr<const Source> source = given.source ? host_source(given.source) : nullptr;
  if ((given.paths == nullptr) == (source == nullptr))
    fail(ErrorCode::kInvalidArgument, "give either paths or a source");
  Options options = read_options(given.options);
  if (given.schema) options.emplace_back("schema", schema_option(*given.schema));
  if (source) return File::open(source, options, context);
  return File::open_all({read_names(given.paths), given.file_system ? given.file_system->file_system : nullptr},
                        options, context);
}

void export_part(const Part& part, tailrace_part* out) {
  if (required(out, "out")->struct_size < offsetof(tailrace_part, keys) + sizeof out->keys) {
    fail(ErrorCode::kInvalidArgument, "the struct_size of a part is {}, which is too small", out->struct_size);
  }
  const std::vector<Field>& columns = Access::state(part.file).table->schema().type->fields;
  std::vector<Field> fields;
  std::vector<ArrayPtr> values;
  for (const auto& [name, value] : part.keys) {
    fields.push_back(*std::ranges::find(columns, name, &Field::name));
    values.push_back(literal_array(value, fields.back()));
  }
  const Field row = make_schema(std::move(fields));
  CHandle<ArrowSchema> keys_schema;
  CHandle<ArrowArray> keys;
  export_schema(row, keys_schema.get());
  export_array(decode(*struct_array(row.type, 1, std::move(values)), RowRange{0, 1}, row), row, keys.get());
  write_sized({.path = part.path.c_str(), .bytes = count_or_unknown(part.bytes)}, out);
  give(&out->file, part.file);
  keys_schema.move_to(&out->keys_schema);
  keys.move_to(&out->keys);
}

}  // namespace
}  // namespace tailrace::c

using namespace tailrace;
using namespace tailrace::c;

tailrace_error* tailrace_expr_parse(const char* sql, const tailrace_row* params, tailrace_expr** out) {
  return guarded([&] {
    std::vector<Literal> values;
    for (auto& [name, value] : read_row(params)) values.push_back(std::move(value));
    give(out, Expr::parse(required(sql, "sql"), values));
  });
}

void tailrace_expr_free(tailrace_expr* expr) { delete expr; }

tailrace_error* tailrace_file_open(const char* path, const tailrace_option* options, tailrace_file** out) {
  return guarded([&] { give(out, File::open(required(path, "path"), read_options(options))); });
}

tailrace_error* tailrace_file_open_source(const tailrace_source* source, const tailrace_option* options,
                                          tailrace_file** out) {
  return guarded([&] {
    const std::shared_ptr<const Source> taken = host_source(source);
    give(out, File::open(taken, read_options(options)));
  });
}

tailrace_error* tailrace_file_open_with(const tailrace_open_options* options, const tailrace_context* context,
                                        tailrace_file** out) {
  return guarded([&] { give(out, open_with(read_sized(required(options, "options")), context_of(context))); });
}

tailrace_error* tailrace_file_open_stream(ArrowArrayStream* stream, tailrace_file** out) {
  return guarded([&] { give(out, File::open(required(stream, "stream"))); });
}

tailrace_error* tailrace_file_schema(const tailrace_file* file, ArrowSchema* out) {
  return guarded([&] { required(file, "file")->file.export_schema(required(out, "out")); });
}

int64_t tailrace_file_num_rows(const tailrace_file* file) { return count_or_unknown(file->file.num_rows()); }

tailrace_error* tailrace_file_statistics(const tailrace_file* file, const char* column, tailrace_statistics* out) {
  return guarded([&] { export_statistics(required(file, "file")->file, required(column, "column"), out); });
}

tailrace_error* tailrace_file_take(const tailrace_file* file, const uint64_t* rows, size_t row_count,
                                   const char* const* columns, const tailrace_context* context, ArrowArrayStream* out) {
  return guarded([&] {
    const auto names = columns ? std::optional(read_names(columns)) : std::nullopt;
    const File& table = required(file, "file")->file;
    table.take(read_rows(rows, row_count, "rows"), required(out, "out"), names, context_of(context));
  });
}

size_t tailrace_file_part_count(const tailrace_file* file) { return Access::state(file->file).table->fragment_count(); }

tailrace_error* tailrace_file_part(const tailrace_file* file, size_t index, tailrace_part* out) {
  return guarded([&] {
    const std::vector<Part>& parts = required(file, "file")->parts.get([&] { return file->file.parts(); });
    if (index >= parts.size())
      fail(ErrorCode::kInvalidArgument, "there is no part {}: the table has {}", index, parts.size());
    export_part(parts[index], out);
  });
}

void tailrace_file_free(tailrace_file* file) { delete file; }

tailrace_error* tailrace_file_scan(const tailrace_file* file, const tailrace_scan_options* options,
                                   const tailrace_context* context, tailrace_scan** out) {
  return guarded([&] {
    const tailrace_scan_options given = read_sized(options);
    const Scan scan = required(file, "file")->file.scan(read_scan_options(given), context_of(context));
    give(out, given.requested_schema ? scan.with_layouts(*given.requested_schema) : scan);
  });
}

tailrace_error* tailrace_scan_schema(const tailrace_scan* scan, ArrowSchema* out) {
  return guarded([&] { required(scan, "scan")->scan.export_schema(required(out, "out")); });
}

tailrace_error* tailrace_scan_count(const tailrace_scan* scan, uint64_t* out) {
  return guarded([&] { *required(out, "out") = required(scan, "scan")->scan.count(); });
}

tailrace_error* tailrace_scan_splits(const tailrace_scan* scan, const tailrace_split** out, size_t* count) {
  return guarded([&] {
    required(out, "out");
    required(count, "count");
    const std::vector<tailrace_split>& splits = required(scan, "scan")->splits.get([&] {
      std::vector<tailrace_split> found;
      for (const Split& split : scan->scan.splits()) found.push_back({split.begin, split.end});
      return found;
    });
    *out = splits.data();
    *count = splits.size();
  });
}

tailrace_error* tailrace_scan_metrics(const tailrace_scan* scan, tailrace_metrics* out) {
  return guarded([&] {
    const Metrics metrics = required(scan, "scan")->scan.metrics();
    write_sized({.bytes_read = metrics.bytes_read,
                 .read_requests = metrics.read_requests,
                 .splits_read = metrics.splits_read,
                 .splits_pruned = metrics.splits_pruned,
                 .segments_decoded = metrics.segments_decoded,
                 .peak_bytes = metrics.peak_bytes},
                out);
  });
}

tailrace_error* tailrace_scan_read(const tailrace_scan* scan, const tailrace_split* split, tailrace_reader** out) {
  return guarded([&] {
    const Scan& plan = required(scan, "scan")->scan;
    give(out, split ? plan.read({split->begin, split->end}) : plan.read());
  });
}

tailrace_error* tailrace_scan_start(const tailrace_scan* scan, tailrace_run** out) {
  return guarded([&] { give(out, required(scan, "scan")->scan.start()); });
}

void tailrace_scan_free(tailrace_scan* scan) { delete scan; }

tailrace_error* tailrace_run_claim(const tailrace_run* run, uint64_t* index, tailrace_reader** out) {
  return guarded([&] {
    required(out, "out");  // Before the claim, which could not be given back.
    std::optional<ScanRun::Claim> claim = required(run, "run")->run.claim();
    if (!claim) {
      *out = nullptr;
      return;
    }
    give(out, std::move(claim->reader));
    if (index != nullptr) *index = claim->index;
  });
}

tailrace_error* tailrace_run_prune(const tailrace_run* run, const tailrace_expr* condition) {
  return guarded([&] { required(run, "run")->run.prune(required(condition, "condition")->expr); });
}

tailrace_error* tailrace_run_progress(const tailrace_run* run, tailrace_progress* out) {
  return guarded([&] { write_sized(plain_progress(required(run, "run")->run.progress()), out); });
}

void tailrace_run_free(tailrace_run* run) { delete run; }

tailrace_error* tailrace_reader_next(tailrace_reader* reader, ArrowArray* out) {
  return guarded([&] { required(reader, "reader")->reader.next(required(out, "out")); });
}

tailrace_error* tailrace_reader_export(tailrace_reader* reader, ArrowArrayStream* out) {
  const std::unique_ptr<tailrace_reader> owned(reader);
  return guarded([&] { std::move(required(reader, "reader")->reader).export_stream(required(out, "out")); });
}

void tailrace_reader_free(tailrace_reader* reader) { delete reader; }
