#include "array/gathering.h"

#include "array/builder.h"

namespace tailrace {
namespace {

bool is_ordered_dictionary(const Field& field) { return field.form.dictionary && field.form.ordered; }

/// Not counting those among the entries of an unordered one, which is gathered by its values.
bool holds_ordered_dictionary(const Field& field) {
  if (field.form.dictionary) return field.form.ordered;
  return std::ranges::any_of(field.type->fields, holds_ordered_dictionary);
}

template <class Change>
Field with_changed_children(Field field, const Change& change) {
  std::vector<Field> children = field.type->fields;
  for (Field& child : children) child = change(std::move(child));
  field.type = with_fields(field.type, std::move(children));
  return field;
}

/// An ordered dictionary is gathered as the integers that its codes are.
Field with_codes_as_numbers(Field field) {
  if (is_ordered_dictionary(field)) return {field.name, number_type(*field.form.dictionary, field.type->nullable)};
  return holds_ordered_dictionary(field) ? with_changed_children(std::move(field), with_codes_as_numbers) : field;
}

void share_ordered_dictionaries(const Column& source, Column& gathered) {
  if (source.dictionary) gathered.dictionary = source.dictionary;
  for (size_t i = 0; i < gathered.children.size(); ++i) {
    share_ordered_dictionaries(source.children[i], gathered.children[i]);
  }
}

void use_wide_offsets(Field& field) {
  field.form.bytes = BytesLayout::kOffsets64;
  field.form.list = ListLayout::kOffsets64;
  field.form.dictionary.reset();
  field.form.ordered = false;
}

}  // namespace

Field gathering_form(Field field) {
  if (is_ordered_dictionary(field)) return field;
  if (!holds_ordered_dictionary(field)) return transform_fields(std::move(field), use_wide_offsets);
  use_wide_offsets(field);
  return with_changed_children(std::move(field), gathering_form);
}

Column gather_rows(const Column& source, std::span<const uint32_t> positions, const Field& as) {
  const auto gather = [&](const Field& form) {
    const std::unique_ptr<Builder> builder = Builder::make(form, positions.size());
    append_gathered_rows(source, positions, *builder);
    return builder->finish();
  };
  if (!holds_ordered_dictionary(as)) return gather(as);
  Column gathered = gather(with_codes_as_numbers(as));
  share_ordered_dictionaries(source, gathered);
  return gathered;
}

}  // namespace tailrace
