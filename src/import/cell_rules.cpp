#include "import/cell_rules.h"

#include <algorithm>

namespace tailrace {
namespace {

bool has_any_dates(const Type& type) {
  return type.kind == Kind::kDate || type.kind == Kind::kTimestamp ||
         std::ranges::any_of(type.fields, [](const Field& field) { return has_any_dates(*field.type); });
}

bool has_spelling(const Type& type) {
  if (is_nested(type)) {
    return std::ranges::all_of(type.fields, [](const Field& field) { return has_spelling(*field.type); });
  }
  return type.fields.empty() && type.kind != Kind::kDuration && type.kind != Kind::kInterval &&
         type.kind != Kind::kUnsupported;
}

}  // namespace

bool CellRules::is_usual_null(std::string_view text) {
  constexpr std::string_view kWords[] = {"NA", "N/A", "#N/A", "<NA>", "NULL", "None", "NaT", "\\N"};
  return std::ranges::any_of(kWords, [&](std::string_view word) { return ascii::equal_ignoring_case(text, word); });
}

bool CellRules::lists_digits() const {
  const auto has_digit = [](const std::string& text) { return std::ranges::any_of(text, ascii::is_digit); };
  return null_values && std::ranges::any_of(*null_values, has_digit);
}

GivenTypes::GivenTypes(const TextOptions& options) : is_complete_(options.schema.has_value()) {
  if (options.schema) {
    for (const Field& field : options.schema->type->fields) add(field.name, field.type);
  }
  for (const auto& [column, type] : options.types) add(column, type);
}

void GivenTypes::add(const std::string& column, const TypePtr& type) {
  types_[column] = nullable_throughout(type);
  has_dates_ |= has_any_dates(*type);
}

TypePtr GivenTypes::find(const std::string& column) const {
  const auto found = types_.find(column);
  if (found == types_.end()) return nullptr;
  if (!has_spelling(*found->second)) {
    fail(ErrorCode::kInvalidArgument, "the text of column \"{}\" cannot be read as {}", column,
         found->second->to_string());
  }
  return found->second;
}

bool is_nested(const Type& type) {
  return type.kind == Kind::kList || type.kind == Kind::kFixedList || type.kind == Kind::kMap ||
         type.kind == Kind::kStruct;
}

TypePtr nullable_throughout(const TypePtr& type) {
  const auto loosen = [](const Field& field) { return Field{field.name, nullable_throughout(field.type)}; };
  if (type->kind == Kind::kMap) {
    const std::vector<Field>& entry = type->element().type->fields;
    return map_type({entry[0].name, entry[0].type}, loosen(entry[1]), type->keys_sorted, true);
  }
  if (!is_nested(*type)) return with_nullable(type, true);
  std::vector<Field> fields;
  std::ranges::transform(type->fields, std::back_inserter(fields), loosen);
  return with_nullable(with_fields(type, std::move(fields)), true);
}

}  // namespace tailrace
