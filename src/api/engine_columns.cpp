#include "api/engine_columns.h"

#include "api/access.h"
#include "arrow/c_schema.h"
#include "dataset/cast.h"
#include "vortex/longest_string.h"

namespace tailrace {
namespace {

bool is_half_float(const Type& type) { return type.kind == Kind::kNumber && type.number == NumberType::kF16; }

bool has_half_floats(const Type& type) {
  return is_half_float(type) ||
         std::ranges::any_of(type.fields, [](const Field& field) { return has_half_floats(*field.type); });
}

}  // namespace

Field engine_form(Field column) {
  column = transform_fields(std::move(column), [](Field& field) {
    field.form = {.bytes = BytesLayout::kOffsets64};
    // Arrow's maps have only the one layout.
    if (field.type->kind == Kind::kList) field.form.list = ListLayout::kOffsets64;
    if (is_half_float(*field.type)) field.type = number_type(NumberType::kF32, field.type->nullable);
    if (field.type->kind == Kind::kUnsupported) field.type = binary_type(true);
  });
  const Type& type = *column.type;
  if (type.shape() == Shape::kBytes && column.extension_name().empty()) column.form.bytes = BytesLayout::kViews;
  if (type.kind == Kind::kDecimal && type.precision <= 38) {
    column.form.decimal_width = type.precision <= 9 ? 4 : type.precision <= 18 ? 8 : 16;
  }
  return column;
}

ArrayPtr in_engine_type(const ArrayPtr& column, const Field& form) {
  return has_half_floats(*column->type()) ? cast(column, form.type, "") : column;
}

void export_engine_schema(const File& table, ArrowSchema* out) {
  std::vector<Field> columns;
  for (const Field& column : Access::state(table).table->schema().type->fields) columns.push_back(engine_form(column));
  export_schema(make_schema(std::move(columns)), out);
}

void export_engine_field(const File& table, const ColumnPath& column, ArrowSchema* out) {
  const Field& schema = Access::state(table).table->schema();
  export_schema(engine_form(field_at(schema, checked_path(schema, column))), out);
}

bool is_stored_as_half_floats(const File& table, const ColumnPath& column) {
  return is_half_float(*field_at(Access::state(table).table->schema(), column).type);
}

std::string type_option(const ArrowSchema& schema) {
  return import_schema(schema).type->fields.at(0).type->to_string();
}

std::optional<uint64_t> longest_string(const File& table, const ColumnPath& column, const Context& context) {
  const File::State& state = Access::state(table);
  if (!state.bytes || state.bytes->is_remote()) return std::nullopt;
  Scheduler scheduler(context);
  const ResourceScope scope(scheduler.resources());
  // A file whose columns are given other types is another kind of input.
  const auto file = std::dynamic_pointer_cast<const vortex::File>(state.table->open(0, scheduler));
  return file ? vortex::longest_string(file, column) : std::nullopt;
}

}  // namespace tailrace
