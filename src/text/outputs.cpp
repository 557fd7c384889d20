#include "text/outputs.h"

#include "base/ascii.h"
#include "text/formulas.h"
#include "text/quoting.h"
#include "text/text_writer.h"

namespace tailrace {
namespace text {
namespace {

/// Rows of one layout, between an opening and an ending.
class TableOutput final : public Output {
 public:
  TableOutput(std::string_view opening, RowLayout layout, std::string_view ending, Sink& sink, Scheduler& scheduler)
      : rows_(std::make_shared<RowSequence>(std::move(layout))), ending_(ending), writer_(sink, scheduler) {
    writer_.write_text(opening);
  }

  void write(Batch batch) override { writer_.write_rows(rows_, std::make_shared<Batch>(std::move(batch))); }
  void flush() override { writer_.flush(); }
  uint64_t buffered_bytes() const override { return writer_.buffered_bytes(); }
  void finish() override { writer_.finish(ending_); }

 private:
  std::shared_ptr<RowSequence> rows_;
  std::string ending_;
  TextWriter writer_;
};

RowLayout json_layout(const Field& schema, const JsonOptions& options) {
  RowLayout layout(options.lines ? "" : ",");
  const std::vector<std::string> fixed = text_of_object(schema.type->fields);
  for (size_t column = 0; column < schema.type->fields.size(); ++column) {
    layout.add_text(fixed[column]);
    layout.add_value(schema, column, {.quote_big_numbers = options.quote_big_numbers});
  }
  layout.add_text(fixed.back());
  if (options.lines) layout.add_text("\n");
  return layout;
}

constexpr std::string_view kCsvLineEnd = "\r\n";
constexpr std::string_view kByteOrderMark = "\ufeff";

/// Numbers, booleans and times are never tested for the delimiter, so it must be one that they cannot hold.
void check_delimiter(char delimiter) {
  constexpr std::string_view kTaken = "\"\r\n+-.:";
  if (ascii::is_letter(delimiter) || ascii::is_digit(delimiter) || kTaken.find(delimiter) != kTaken.npos) {
    fail(ErrorCode::kInvalidArgument, "output_delimiter cannot be {:?}, which has another meaning in CSV", delimiter);
  }
}

Style csv_style(const CsvOutputOptions& options) {
  return {.dialect = Dialect::kCsv, .delimiter = options.delimiter, .guard_formulas = options.spreadsheet == true};
}

RowLayout csv_layout(const Field& schema, const CsvOutputOptions& options) {
  RowLayout layout;
  Style style = csv_style(options);
  for (size_t column = 0; column < schema.type->fields.size(); ++column) {
    if (column != 0) layout.add_text({&options.delimiter, 1});
    style.refuse_formulas = schema.type->fields[column].type->kind == Kind::kUtf8 && !options.spreadsheet.has_value();
    layout.add_value(schema, column, style);
  }
  layout.add_text(kCsvLineEnd);
  return layout;
}

/// Readers work out the dialect from the header, so a name is also quoted where it could suggest another one.
std::string csv_name(std::string_view name, const Style& style) {
  const std::string field = csv_field(name, style);
  const bool could_mislead = name.find_first_of(",;|\t") != name.npos || name.starts_with(' ') || name.ends_with(' ');
  return could_mislead && !field.starts_with('"') ? '"' + field + '"' : field;
}

std::string csv_opening(const Field& schema, const CsvOutputOptions& options) {
  const Style style = csv_style(options);
  std::string opening(style.guard_formulas ? kByteOrderMark : "");
  if (!options.has_header) return opening;
  for (const Field& field : schema.type->fields) {
    const std::string name = csv_name(field.name, style);
    if (!options.spreadsheet.has_value() && is_formula(field.name)) fail_formula("the name of a column", name);
    if (&field != schema.type->fields.data()) opening += options.delimiter;
    opening += name;
  }
  return opening.append(kCsvLineEnd);
}

}  // namespace
}  // namespace text

std::unique_ptr<Output> json_output(const Field& schema, const JsonOptions& options, Sink& sink, Scheduler& scheduler) {
  return std::make_unique<text::TableOutput>(options.lines ? "" : "[", text::json_layout(schema, options),
                                             options.lines ? "" : "]\n", sink, scheduler);
}

std::unique_ptr<Output> csv_output(const Field& schema, const CsvOutputOptions& options, Sink& sink,
                                   Scheduler& scheduler) {
  text::check_delimiter(options.delimiter);
  return std::make_unique<text::TableOutput>(text::csv_opening(schema, options), text::csv_layout(schema, options), "",
                                             sink, scheduler);
}

}  // namespace tailrace
