#include "import/json_shape.h"

namespace tailrace {

JsonShape& JsonShape::element() {
  if (!element_) element_ = std::make_unique<JsonShape>(key_);
  return *element_;
}

size_t JsonShape::add_field(std::string_view key) {
  fields_.push_back(std::make_unique<JsonShape>(std::string(key)));
  indices_.emplace(fields_.back()->key_, fields_.size() - 1);
  return fields_.size() - 1;
}

TypePtr JsonShape::type() const {
  if (kinds_ == 0) return null_type();
  if (kinds_ == kBoolean) return bool_type(true);
  if (kinds_ == kArray) return list_type({"item", element_->type()}, true);
  if (TypePtr number = kinds_ == kNumber ? numbers_.type() : nullptr) return number;
  // Objects that are all empty stay text, since few formats can hold a struct without fields.
  if (kinds_ != kObject || fields_.empty()) return utf8_type(true);
  std::vector<Field> fields;
  fields.reserve(fields_.size());
  for (const auto& field : fields_) fields.push_back({field->key_, field->type()});
  return struct_type(std::move(fields), true);
}

}  // namespace tailrace
