#include "api/outputs.h"

#include "arrow/ipc_output.h"
#include "parquet/writer.h"
#include "text/outputs.h"
#include "vortex/writer.h"

namespace tailrace {
namespace {

/// Fixes the options of a function that makes outputs.
template <class Make, class FormatOptions>
MakeOutput with_options(Make make, FormatOptions options) {
  return [make, options = std::move(options)](const Field& schema, Sink& sink, Scheduler& scheduler) {
    return make(schema, options, sink, scheduler);
  };
}

vortex::WriteOptions vortex_options(const OptionValues& options) {
  vortex::WriteOptions parsed{.compact = options.boolean("compact").value_or(false)};
  if (const auto edition = options.text("edition")) parsed.edition = vortex::parse_edition(*edition);
  return parsed;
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

JsonOptions json_options(const OptionValues& options, bool lines) {
  return {.lines = lines, .quote_big_numbers = options.choice("big_numbers") == 1};
}

CsvOutputOptions csv_options(const OptionValues& options) {
  return {.spreadsheet = options.boolean("spreadsheet").value_or(false)};
}

}  // namespace

CubeOptions cube_options(const Format& format, const OptionValues& options) {
  const CubeFormat shape = format.id == FormatId::kCubeCompact    ? CubeFormat::kCompact
                           : format.id == FormatId::kCubeColumnar ? CubeFormat::kColumnar
                                                                  : CubeFormat::kDefault;
  return {.format = shape, .requests = options.list("request"), .envelope = options.text("envelope")};
}

MakeOutput output_maker(const Format& format, const OptionValues& options) {
  options.check_for(format);
  switch (format.id) {
    case FormatId::kVortex: return with_options(vortex::make_output, vortex_options(options));
    case FormatId::kParquet: return with_options(parquet::make_output, parquet_options(options));
    case FormatId::kArrow: return with_options(make_ipc_output, IpcFormat::kFile);
    case FormatId::kArrows: return with_options(make_ipc_output, IpcFormat::kStream);
    case FormatId::kJson: return with_options(json_output, json_options(options, false));
    case FormatId::kNdjson: return with_options(json_output, json_options(options, true));
    case FormatId::kCsv: return with_options(csv_output, csv_options(options));
    default: return with_options(cube_output, cube_options(format, options));
  }
}

}  // namespace tailrace
