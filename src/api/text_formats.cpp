#include "api/detect.h"
#include "api/format_rows.h"
#include "api/input_options.h"
#include "api/outputs.h"
#include "api/text_options.h"
#include "text/outputs.h"

namespace tailrace {
namespace {

Likeness detect_json(const FileHead& head) { return certain_if(head.text() == TextFormat::kJson); }
Likeness detect_ndjson(const FileHead& head) { return certain_if(head.text() == TextFormat::kNdjson); }

/// Any text is CSV of some sort, broken JSON too.
Likeness detect_csv(const FileHead& head) {
  return head.text() == TextFormat::kCsv ? Likeness::kPossible : Likeness::kNone;
}

template <TextFormat Text>
InputPtr open_text_file(const FileBytes& bytes, const InputOptions& options, Scheduler& scheduler) {
  return open_text(bytes, Text, text_input_options(options), scheduler);
}

JsonOptions json_options(const OptionValues& options, bool lines) {
  return {.lines = lines, .quote_big_numbers = options.choice("big_numbers") == 1};
}

CsvOutputOptions csv_output_options(const OptionValues& options) {
  return {.spreadsheet = options.boolean("spreadsheet"),
          .delimiter = character_option(options, "output_delimiter").value_or(','),
          .has_header = options.boolean("output_header").value_or(true)};
}

}  // namespace

Format json_format() {
  return {
      .id = FormatId::kJson,
      .name = "json",
      .extensions = {"json"},
      .is_text = true,
      .detect = detect_json,
      .open = open_text_file<TextFormat::kJson>,
      .make_output = [](const OptionValues& values) { return with_options(json_output, json_options(values, false)); }};
}

Format ndjson_format() {
  return {
      .id = FormatId::kNdjson,
      .name = "ndjson",
      .extensions = {"ndjson", "jsonl"},
      .is_text = true,
      .detect = detect_ndjson,
      .open = open_text_file<TextFormat::kJson>,
      .make_output = [](const OptionValues& values) { return with_options(json_output, json_options(values, true)); }};
}

Format csv_format() {
  return {
      .id = FormatId::kCsv,
      .name = "csv",
      .extensions = {"csv", "tsv"},
      .is_text = true,
      .detect = detect_csv,
      .open = open_text_file<TextFormat::kCsv>,
      .make_output = [](const OptionValues& values) { return with_options(csv_output, csv_output_options(values)); }};
}

}  // namespace tailrace
