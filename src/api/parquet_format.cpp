#include "api/audited_file.h"
#include "api/detect.h"
#include "api/format_rows.h"
#include "api/input_options.h"
#include "api/outputs.h"
#include "api/report.h"
#include "parquet/read/file.h"
#include "parquet/read/inspect.h"
#include "parquet/read/verify.h"
#include "parquet/writer.h"

namespace tailrace {
namespace {

/// "PARE" marks a file whose footer is encrypted, which the reader refuses by name.
Likeness detect_parquet(const FileHead& head) { return certain_if(head.has_magic("PAR1") || head.has_magic("PARE")); }

InputPtr open_parquet_file(const FileBytes& bytes, const InputOptions& options, Scheduler&) {
  const bool verify_checksums = options.values.boolean("verify_checksums").value_or(true);
  return parquet::read::File::open(bytes, {.verify_checksums = verify_checksums, .types = options.table.types});
}

parquet::Options parquet_options(const OptionValues& options) {
  parquet::Options parsed;
  if (const auto codec = options.text("compression")) parsed.compression = parquet::parse_codec(*codec);
  parsed.compression_level = options.integer("compression_level", INT32_MIN, INT32_MAX);
  parsed.dictionary = options.boolean("dictionary").value_or(parsed.dictionary);
  if (const auto encoding = options.text("column_encoding")) parsed.encoding = parquet::parse_encoding(*encoding);
  for (const auto& [column, encoding] : options.per_column("column_encoding")) {
    parsed.column_encodings.emplace_back(column, parquet::parse_encoding(encoding));
  }
  parsed.page_bytes = options.bytes("page_bytes").value_or(parsed.page_bytes);
  parsed.row_group_rows = options.integer("row_group_rows", 1, INT64_MAX);
  if (const auto unit = options.text("timestamp_unit")) parsed.timestamp_unit = parquet::parse_timestamp_unit(*unit);
  parsed.bloom_filters = options.list("bloom_filters");
  return parsed;
}

MakeOutput parquet_output(const OptionValues& options) {
  return with_options(parquet::make_output, parquet_options(options));
}

void inspect_parquet(const FileBytes& bytes, Inspection& inspection) {
  // Opened anew, since the inspected input may have been given other types or columns.
  const parquet::read::File file{parquet::read::Footer(bytes), {}, TimeUnit::kNano};
  const parquet::read::Storage storage = parquet::read::inspect(file);
  const std::vector<ColumnInspection*> columns = inspection.find_columns(file.schema());
  for (size_t i = 0; i < columns.size(); ++i) {
    const auto& [column_bytes, encodings, codecs] = storage.columns[i];
    if (columns[i] != nullptr) columns[i]->storage = StorageInspection{column_bytes, encodings, codecs};
  }
  for (const auto& [rows, group_bytes] : storage.groups) inspection.row_groups.push_back({rows, group_bytes});
}

AuditedFile open_parquet_for_audit(const FileBytes& bytes, Scheduler& scheduler) {
  const auto file = parquet::read::File::open(bytes, {.verify_checksums = false});
  return {.input = file,
          .checksum_mismatches = parquet::read::test_checksums(*file, scheduler),
          .zones_of = [file](const ColumnPath& path) { return parquet::read::zones_of(*file, path); }};
}

}  // namespace

Format parquet_format() {
  return {.id = FormatId::kParquet,
          .name = "parquet",
          .extensions = {"parquet", "pq"},
          .detect = detect_parquet,
          .open = open_parquet_file,
          .tail_bytes = parquet::read::kTailBytes,
          .make_output = parquet_output,
          .inspect = inspect_parquet,
          .open_for_audit = open_parquet_for_audit};
}

}  // namespace tailrace
