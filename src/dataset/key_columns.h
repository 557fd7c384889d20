// The columns that a table's `key=value` folders give it.
#pragma once

#include <map>

#include "dataset/table_plan.h"

namespace tailrace {

/// One key, over all the fragments of a table.
class KeyColumn {
 public:
  explicit KeyColumn(std::string name) : name_(std::move(name)) {}

  const std::string& name() const { return name_; }

  /// `path` must outlive this.
  void add(const std::optional<std::string>& text, std::string_view path);

  /// How many fragments have been added.
  size_t count() const { return count_; }

  /// Notes the field that the file at `path` records. Throws kInvalidArgument if no type holds it and the earlier ones.
  void add_record(const Field& key, std::string_view path);

  /// The recorded field if it holds every value, and otherwise one that is inferred from their texts.
  Field choose_field() const;

  /// Each distinct text is read once. Throws kInvalidArgument, naming a file, for one that `field` cannot hold.
  std::shared_ptr<const KeyValue> value(const std::optional<std::string>& text, const Field& field);

 private:
  struct Spelling {
    std::string_view first_path;
    std::shared_ptr<const KeyValue> value;
  };

  bool holds_all(const Field& field) const;

  std::string name_;
  std::map<std::optional<std::string>, Spelling> spellings_;
  size_t count_ = 0;
  std::optional<Field> recorded_;
  std::string_view recorded_in_;
};

/// The value of a column that is `text` in every row of a file.
KeyValue constant_value(const std::optional<std::string>& text, const Field& field);

}  // namespace tailrace
