#include "api/detect.h"
#include "api/format_rows.h"
#include "api/input_options.h"
#include "api/outputs.h"
#include "import/import.h"
#include "parquet/writer.h"

namespace tailrace {
namespace {

/// "PARE" marks a file whose footer is encrypted, which the reader refuses by name.
Likeness detect_parquet(const FileHead& head) { return certain_if(head.has_magic("PAR1") || head.has_magic("PARE")); }

InputPtr open_parquet_file(const FileBytes& bytes, const InputOptions& options, Scheduler&) {
  if (!options.importers.open_parquet) {
    fail(ErrorCode::kUnsupported, "{} is Parquet, which this build cannot read: it has no Arrow C++", bytes.name());
  }
  return open_parquet(bytes, options.importers.open_parquet);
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
  return parsed;
}

MakeOutput parquet_output(const OptionValues& options) {
  return with_options(parquet::make_output, parquet_options(options));
}

}  // namespace

Format parquet_format() {
  return {.id = FormatId::kParquet,
          .name = "parquet",
          .extensions = {"parquet", "pq"},
          .detect = detect_parquet,
          .open = open_parquet_file,
          .make_output = parquet_output};
}

}  // namespace tailrace
