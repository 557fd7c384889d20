#include "api/text_options.h"

namespace tailrace {

std::optional<char> character_option(const OptionValues& options, std::string_view name) {
  const std::optional<std::string> value = options.text(name);
  if (!value) return std::nullopt;
  if (*value == "tab" || *value == "\\t") return '\t';
  const bool is_one_ascii = value->size() == 1 && static_cast<unsigned char>(value->front()) < 0x80;
  if (!is_one_ascii) fail(ErrorCode::kInvalidArgument, "{} must be one ASCII character, not \"{}\"", name, *value);
  return value->front();
}

TextOptions text_input_options(const InputOptions& options) {
  const OptionValues& values = options.values;
  TextOptions text{.types = options.table.types,
                   .schema = options.table.schema,
                   .date_format = values.text("date_format").value_or(""),
                   .skips_bad_rows = values.choice("bad_rows") == 1,
                   .encoding = values.text("encoding").value_or(""),
                   .delimiter = character_option(values, "delimiter"),
                   .quote = values.text("quote"),
                   .escape = values.text("escape") == "" ? std::nullopt : character_option(values, "escape"),
                   .comment = values.text("comment").value_or(""),
                   .header = values.boolean("header"),
                   .skip_rows = values.integer("skip_rows", 0, INT64_MAX),
                   .decimal = character_option(values, "decimal")};
  if (text.decimal && text.decimal != '.' && text.decimal != ',') {
    fail(ErrorCode::kInvalidArgument, "decimal must be a point or a comma, not \"{}\"", *values.text("decimal"));
  }
  if (values.text("null_values")) text.null_values = values.list("null_values");
  return text;
}

}  // namespace tailrace
