// The types of a JSON input, gathered value by value.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "import/numbers.h"

namespace tailrace {

/// All that has been seen at one place in the rows of a JSON input, such as under the key "trip" and then "fare".
class JsonShape {
 public:
  enum Kinds : unsigned { kBoolean = 1, kNumber = 2, kString = 4, kArray = 8, kObject = 16 };

  static constexpr size_t kNotFound = SIZE_MAX;

  explicit JsonShape(std::string key = {}) : key_(std::move(key)) {}

  const std::string& key() const { return key_; }

  void note(Kinds kind) { kinds_ |= kind; }
  SeenNumbers& numbers() { return numbers_; }

  /// Whether values are of more than one kind, and so are kept as text. Their parts then do not matter.
  bool is_mixed() const { return (kinds_ & (kinds_ - 1)) != 0; }

  /// Of an array.
  JsonShape& element();
  const JsonShape& element() const { return *element_; }

  /// Of an object, in the order in which they first appeared.
  size_t field_count() const { return fields_.size(); }
  JsonShape& field(size_t index) const { return *fields_[index]; }
  size_t add_field(std::string_view key);

  /// Rows mostly have their keys in one order, so the field at `likely` is tried first.
  size_t find_field(std::string_view key, size_t likely) const {
    if (likely < fields_.size() && fields_[likely]->key_ == key) return likely;
    const auto found = indices_.find(key);
    return found == indices_.end() ? kNotFound : found->second;
  }

  /// Notes that the numbered object has this field, and returns false if that had been noted before.
  bool note_object(uint64_t number) { return std::exchange(last_object_, number) != number; }

  /// Nullable at every level.
  TypePtr type() const;

 private:
  std::string key_;
  unsigned kinds_ = 0;
  uint64_t last_object_ = UINT64_MAX;
  SeenNumbers numbers_;
  std::unique_ptr<JsonShape> element_;
  std::vector<std::unique_ptr<JsonShape>> fields_;
  std::unordered_map<std::string_view, size_t> indices_;
};

}  // namespace tailrace
