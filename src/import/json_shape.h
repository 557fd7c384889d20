// The types of JSON, gathered a block at a time, and merged over blocks and files.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "import/json_columns.h"

namespace tailrace {

/// All that has been seen at one place in the rows.
class JsonShape {
 public:
  explicit JsonShape(std::string key = {}) : key_(std::move(key)) {}

  const std::string& key() const { return key_; }

  /// Learns a node's values, as a new shape. If it `wants_array`, returns them in the type that they alone would get.
  /// `rows` are the cells of the block's rows.
  ArrayPtr survey(const JsonNode& node, std::span<const Cell> rows, const JsonSource& source, bool wants_array);

  /// Returns how many keys that adds, at any depth.
  size_t merge(const JsonShape& later);

  /// Of an object, in the order in which they first appeared.
  size_t field_count() const { return fields_.size(); }
  JsonShape& field(size_t index) const { return *fields_[index]; }

  /// Adds the field if it is new.
  size_t index_of_field(std::string_view key);

  /// Nullable at every level. Where all objects are empty, the `hint` is taken, if there is one and it is a struct.
  TypePtr type(const Type* hint = nullptr) const;

  /// How many values there are once the keys that objects lack have become nulls.
  struct Filled {
    uint64_t in_all = 0;
    uint64_t in_one_row = 0;  ///< At most.
  };

  /// For the values here, as `type`, which a merge with other shapes has given.
  Filled count_filled(const Type& type, Filled count) const;

 private:
  /// Whether values are of more than one kind, and so are kept as text. Their parts then do not matter.
  bool is_mixed() const { return (kinds_ & (kinds_ - 1)) != 0; }
  void make_text();
  ArrayPtr survey_objects(const JsonNode& node, std::span<const Cell> rows, const JsonSource& source, bool wants_array);

  std::string key_;
  unsigned kinds_ = 0;
  std::optional<CellProfile> profile_;  // Of literals, or of strings.
  Filled objects_;                      // Counted for the elements of arrays.
  std::unique_ptr<JsonShape> element_;
  std::vector<std::unique_ptr<JsonShape>> fields_;
  std::unordered_map<std::string_view, size_t> indices_;
};

}  // namespace tailrace
