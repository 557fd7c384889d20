#include "api/detect.h"
#include "api/format_rows.h"
#include "api/input_options.h"
#include "api/outputs.h"
#include "import/import.h"
#include "text/outputs.h"

namespace tailrace {
namespace {

Likeness detect_json(const FileHead& head) { return certain_if(head.text() == TextFormat::kJson); }
Likeness detect_ndjson(const FileHead& head) { return certain_if(head.text() == TextFormat::kNdjson); }

/// Any text is CSV of some sort, broken JSON too.
Likeness detect_csv(const FileHead& head) {
  return head.text() == TextFormat::kCsv ? Likeness::kPossible : Likeness::kNone;
}

std::optional<char> character_option(const OptionValues& options, std::string_view name) {
  const std::optional<std::string> value = options.text(name);
  if (!value) return std::nullopt;
  if (*value == "tab" || *value == "\\t") return '\t';
  if (value->size() != 1) fail(ErrorCode::kInvalidArgument, "{} must be one ASCII character, not \"{}\"", name, *value);
  return value->front();
}

CsvOptions csv_input_options(const OptionValues& options, const ColumnTypes& types) {
  CsvOptions csv{.types = types,
                 .delimiter = character_option(options, "delimiter"),
                 .header = options.boolean("header"),
                 .skip_rows = options.integer("skip_rows", 0, INT64_MAX),
                 .decimal = character_option(options, "decimal"),
                 .date_format = options.text("date_format").value_or(""),
                 .encoding = options.text("encoding").value_or("")};
  if (csv.decimal && csv.decimal != '.' && csv.decimal != ',') {
    fail(ErrorCode::kInvalidArgument, "decimal must be a point or a comma, not \"{}\"", *options.text("decimal"));
  }
  if (options.text("null_values")) csv.null_values = options.list("null_values");
  return csv;
}

InputPtr open_csv_file(const FileBytes& bytes, const InputOptions& options, Scheduler& scheduler) {
  return open_csv(bytes, csv_input_options(options.values, options.table.types), scheduler.run().context().stop);
}

InputPtr open_json_file(const FileBytes& bytes, const InputOptions& options, Scheduler& scheduler) {
  return open_json(bytes, options.table.types, scheduler.run().context().stop);
}

JsonOptions json_options(const OptionValues& options, bool lines) {
  return {.lines = lines, .quote_big_numbers = options.choice("big_numbers") == 1};
}

CsvOutputOptions csv_output_options(const OptionValues& options) {
  return {.spreadsheet = options.boolean("spreadsheet")};
}

}  // namespace

Format json_format() {
  return {
      .id = FormatId::kJson,
      .name = "json",
      .extensions = {"json"},
      .is_text = true,
      .detect = detect_json,
      .open = open_json_file,
      .make_output = [](const OptionValues& values) { return with_options(json_output, json_options(values, false)); }};
}

Format ndjson_format() {
  return {
      .id = FormatId::kNdjson,
      .name = "ndjson",
      .extensions = {"ndjson", "jsonl"},
      .is_text = true,
      .detect = detect_ndjson,
      .open = open_json_file,
      .make_output = [](const OptionValues& values) { return with_options(json_output, json_options(values, true)); }};
}

Format csv_format() {
  return {
      .id = FormatId::kCsv,
      .name = "csv",
      .extensions = {"csv"},
      .is_text = true,
      .detect = detect_csv,
      .open = open_csv_file,
      .make_output = [](const OptionValues& values) { return with_options(csv_output, csv_output_options(values)); }};
}

}  // namespace tailrace
