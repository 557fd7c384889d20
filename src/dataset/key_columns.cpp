#include "dataset/key_columns.h"

#include "array/plain.h"
#include "array/scalar.h"
#include "dataset/partition_keys.h"
#include "dataset/widening.h"

namespace tailrace {

void KeyColumn::add(const std::optional<std::string>& text, std::string_view path) {
  spellings_.try_emplace(text, Spelling{.first_path = path});
  ++count_;
}

void KeyColumn::add_record(const Field& key, std::string_view path) {
  const std::optional<Field> widened = recorded_ ? widen(*recorded_, key) : key;
  if (!widened) {
    fail(ErrorCode::kInvalidArgument,
         "the key \"{}\" is {} in {}, but {} in {}, and no type holds both; choose one with the option types", name_,
         recorded_->type->to_string(), recorded_in_, key.type->to_string(), path);
  }
  if (!recorded_ || !same_values(recorded_->type, widened->type)) recorded_in_ = path;
  recorded_ = widened;
}

bool KeyColumn::holds_all(const Field& field) const {
  if (field.type->kind == Kind::kUtf8 && field.type->nullable) return true;
  try {
    for (const auto& [text, spelling] : spellings_) constant_value(text, field);
    return true;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kInvalidArgument) throw;
    return false;
  }
}

Field KeyColumn::choose_field() const {
  if (recorded_) {
    // Others may have added folders beside ours.
    for (const bool nullable : {recorded_->type->nullable, true}) {
      Field field = *recorded_;
      field.type = with_nullable(field.type, nullable);
      if (holds_all(field)) return field;
    }
  }
  std::vector<std::string> texts;
  for (const auto& [text, spelling] : spellings_) {
    if (text) texts.push_back(*text);
  }
  const Field inferred{name_, infer_key_type(texts)};
  return holds_all(inferred) ? inferred : Field{name_, utf8_type(true)};
}

std::shared_ptr<const KeyValue> KeyColumn::value(const std::optional<std::string>& text, const Field& field) {
  Spelling& spelling = spellings_.at(text);
  if (!spelling.value) {
    const auto place = [&] { return format("the folder \"{}\" of {}", name_, spelling.first_path); };
    spelling.value = std::make_shared<const KeyValue>(at_place(place, [&] { return constant_value(text, field); }));
  }
  return spelling.value;
}

KeyValue constant_value(const std::optional<std::string>& text, const Field& field) {
  if (!text || spells_null(*text, *field.type)) {
    if (!field.type->nullable) fail(ErrorCode::kInvalidArgument, "it is null, but the column is not nullable");
    return {null_array(field.type, 1), {.null_count = 1}};
  }
  if (!has_order(*field.type)) fail(ErrorCode::kInvalidArgument, "it cannot give a {}", field.type->to_string());
  const Field form = working_form(field);
  const Column row = decode(*key_value(*text, field), RowRange{0, 1}, form);
  const Scalar value = scalar_at(row, 0, form);
  const bool is_nan = !is_known(value);
  return {column_array(row, form),
          {.min = value,
           .max = value,
           .null_count = 0,
           .nan_count = is_nan ? 1 : 0,
           .min_is_exact = !is_nan,
           .max_is_exact = !is_nan}};
}

}  // namespace tailrace
