#include "import/json_shape.h"

#include <algorithm>

#include "array/plain.h"
#include "import/plain_values.h"

namespace tailrace {
namespace {

/// The most of `cells` that lie in one of `rows`. A null has no place, and counts with the cell before it.
uint64_t most_in_one_row(std::span<const Cell> cells, std::span<const Cell> rows) {
  uint64_t most = 0;
  const Cell* next = cells.data();
  for (const Cell row : rows) {
    const Cell* const first = next;
    while (next != cells.data() + cells.size() && next->begin < row.begin + row.size) ++next;
    most = std::max<uint64_t>(most, next - first);
  }
  return most;
}

const Type* hint_for_field(const Type* hint, std::string_view key) {
  if (hint == nullptr || hint->kind != Kind::kStruct) return nullptr;
  const auto found = std::ranges::find(hint->fields, key, &Field::name);
  return found == hint->fields.end() ? nullptr : found->type.get();
}

}  // namespace

ArrayPtr JsonShape::survey(const JsonNode& node, std::span<const Cell> rows, const JsonSource& source,
                           bool wants_array) {
  const Cells cells = source.cells(node.cells);
  kinds_ = node.kinds;
  if (node.is_opaque) make_text();
  if (kinds_ == 0) return null_array(null_type(), cells.size());
  if (is_mixed()) return wants_array ? parse_text(cells, utf8_type(true), source.rules) : nullptr;
  if (kinds_ == kJsonObject) return survey_objects(node, rows, source, wants_array);
  if (kinds_ == kJsonArray) {
    element_ = std::make_unique<JsonShape>(key_);
    const ArrayPtr elements = element_->survey(*node.element, rows, source, wants_array);
    element_->objects_ = {node.element->cells.size(), most_in_one_row(node.element->cells, rows)};
    return wants_array && elements ? json_list_array(node, list_type({"item", elements->type()}, true), elements)
                                   : nullptr;
  }
  profile_ =
      kinds_ == kJsonString ? CellProfile::of_json_strings(source.rules) : CellProfile::of_json_literals(source.rules);
  return survey_cells(cells, nullptr, source.rules, wants_array, *profile_).array;
}

ArrayPtr JsonShape::survey_objects(const JsonNode& node, std::span<const Cell> rows, const JsonSource& source,
                                   bool wants_array) {
  std::vector<Field> fields;
  std::vector<ArrayPtr> arrays;
  for (const auto& child : node.fields) {
    const ArrayPtr values = field(index_of_field(child->key)).survey(*child, rows, source, wants_array);
    if (!wants_array || !values) continue;
    fields.push_back({child->key, values->type()});
    arrays.push_back(spread_field(values, *child, node.cells.size()));
  }
  if (!wants_array || arrays.size() < node.fields.size()) return nullptr;
  if (arrays.empty()) return parse_text(source.cells(node.cells), utf8_type(true), source.rules);
  return json_struct_array(node, struct_type(std::move(fields), true), std::move(arrays));
}

size_t JsonShape::index_of_field(std::string_view key) {
  if (const auto found = indices_.find(key); found != indices_.end()) return found->second;
  fields_.push_back(std::make_unique<JsonShape>(std::string(key)));
  indices_.emplace(fields_.back()->key_, fields_.size() - 1);
  return fields_.size() - 1;
}

void JsonShape::make_text() {
  kinds_ = kJsonString | kJsonObject;
  element_.reset();
  indices_.clear();
  fields_.clear();
}

size_t JsonShape::merge(const JsonShape& later) {
  kinds_ |= later.kinds_;
  objects_ = {objects_.in_all + later.objects_.in_all, std::max(objects_.in_one_row, later.objects_.in_one_row)};
  const size_t known = fields_.size();
  if (!is_mixed()) {
    for (const auto& field : later.fields_) index_of_field(field->key_);
  }
  if (is_mixed() || fields_.size() > kMostStructFields) {
    make_text();
    return 0;
  }

  if (profile_ && later.profile_) profile_->merge(*later.profile_);
  if (!profile_) profile_ = later.profile_;
  size_t added = fields_.size() - known;
  for (const auto& field : later.fields_) added += fields_[indices_.at(field->key_)]->merge(*field);
  if (!later.element_) return added;
  if (!element_) element_ = std::make_unique<JsonShape>(key_);
  return added + element_->merge(*later.element_);
}

TypePtr JsonShape::type(const Type* hint) const {
  if (kinds_ == 0) return null_type();
  if (is_mixed()) return utf8_type(true);
  if (profile_) return profile_->has_values() ? profile_->settled({.decimal_mark = '.'}, {}).type() : utf8_type(true);
  if (kinds_ == kJsonArray) {
    const bool is_list = hint != nullptr && hint->kind == Kind::kList;
    return list_type({"item", element_->type(is_list ? hint->element().type.get() : nullptr)}, true);
  }
  if (fields_.empty()) {
    // Objects that are all empty stay text, since few formats can hold a struct without fields.
    if (hint == nullptr || hint->kind != Kind::kStruct) return utf8_type(true);
    return nullable_throughout(struct_type(hint->fields));
  }
  std::vector<Field> fields;
  fields.reserve(fields_.size());
  for (const auto& field : fields_) fields.push_back({field->key_, field->type(hint_for_field(hint, field->key_))});
  return struct_type(std::move(fields), true);
}

JsonShape::Filled JsonShape::count_filled(const Type& type, Filled count) const {
  static const JsonShape kAbsent;
  if (type.kind == Kind::kList && element_) {
    const Filled elements = element_->count_filled(*type.element().type, element_->objects_);
    return {count.in_all + elements.in_all, count.in_one_row + elements.in_one_row};
  }
  if (type.kind != Kind::kStruct) return count;
  Filled total;
  for (const Field& field : type.fields) {
    const auto found = indices_.find(field.name);
    const Filled values =
        (found == indices_.end() ? kAbsent : *fields_[found->second]).count_filled(*field.type, count);
    total = {total.in_all + values.in_all, total.in_one_row + values.in_one_row};
  }
  return total;
}

}  // namespace tailrace
