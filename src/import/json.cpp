// JSON and NDJSON as an input. simdjson's header is slow to compile, so all that touches it is here.
#include <simdjson.h>

#include "array/plain.h"
#include "base/ascii.h"
#include "base/limits.h"
#include "import/import.h"
#include "import/json_shape.h"
#include "import/json_splitter.h"
#include "import/parsed_column.h"

namespace tailrace {
namespace {

namespace json = simdjson::ondemand;

/// A nested object with more keys than this is a map, as from users' names to their scores, and is kept as text.
constexpr size_t kMaxStructFields = 1000;

/// Every object takes a value of every known field, so a block of sparse objects ends at this many values.
constexpr uint64_t kMaxBlockValues = 2 * kMiB;

/// Calls `visit(object)` for a splitter's objects while that returns true, and says where any error is.
template <class Visit>
void for_each_object(const TextBlock& block, JsonSplitter& splitter, const Visit& visit) {
  json::parser parser;
  std::string padded;
  while (const std::optional<std::string_view> text = splitter.next()) {
    const auto place = [&] { return block.place_of(text->data() - block.text.data()); };
    try {
      // On damaged text the parser can look past the end, where it must not find the comma before the next object.
      padded.assign(*text).append(simdjson::SIMDJSON_PADDING, ' ');
      json::document document = parser.iterate(padded.data(), text->size(), padded.size());
      if (!visit(document.get_object())) return;
    } catch (const simdjson::simdjson_error& error) {
      const std::string_view message = error.what();  // A code, a colon, and a sentence.
      fail_corrupt("{}: this object is not valid JSON:{}", place(), message.substr(message.find(':') + 1));
    } catch (const Error& error) {
      rethrow_at(error, place());
    }
  }
}

/// The text of a value that is no string, array or object; of those, at least the first character.
std::string_view token_of(json::value& value) { return ascii::trim(value.raw_json_token()); }

/// A key as it is spelt, which is the key itself unless it has escapes.
std::string_view key_of(json::field& field) {
  const std::string_view key = field.escaped_key();
  return key.find('\\') == key.npos ? key : field.unescaped_key(false).value();
}

/// The first pass: checks every value, and notes its kind.
class ShapeFinder {
 public:
  explicit ShapeFinder(JsonShape& root) : root_(root) {}

  void add_row(json::object row) { add_fields(row, root_, 1); }

  /// About how many values the rows since start_block() take once converted.
  uint64_t values() const { return values_; }
  void start_block() { values_ = 0; }

 private:
  void add_fields(json::object& object, JsonShape& shape, unsigned depth) {
    const uint64_t number = objects_++;
    size_t likely = 0;
    for (json::field field : object) {
      if (shape.is_mixed()) {
        key_of(field);
        add_value(field.value(), shape, depth);
        continue;
      }
      const std::string_view key = key_of(field);
      size_t index = shape.find_field(key, likely);
      if (index == JsonShape::kNotFound) index = add_field(shape, key);
      if (!shape.field(index).note_object(number)) fail_corrupt("an object has the key \"{:.60}\" twice", key);
      add_value(field.value(), shape.field(index), depth);
      likely = index + 1;
    }
    values_ += shape.is_mixed() ? 1 : shape.field_count();
  }

  size_t add_field(JsonShape& shape, std::string_view key) {
    if (++fields_ > limits::kTextFields) fail(ErrorCode::kLimit, "there are more than {} keys", limits::kTextFields);
    if (&shape != &root_ && shape.field_count() == kMaxStructFields) shape.note(JsonShape::kString);
    return shape.add_field(key);
  }

  void add_value(json::value& value, JsonShape& shape, unsigned depth) {
    const std::string_view token = token_of(value);
    if (token == "null") return;
    if (token.starts_with('"')) {
      shape.note(JsonShape::kString);
      value.get_string().value();  // Checks the escapes, and that the string is not used as a key.
    } else if (token == "{" || token == "[") {
      add_container(value, token == "{", shape, depth + 1);
    } else if (token == "true" || token == "false") {
      shape.note(JsonShape::kBoolean);
    } else {
      // NaN and Infinity pass too: they are no JSON, but Python writes them.
      shape.note(JsonShape::kNumber);
      SeenNumbers& numbers = shape.numbers();
      if (!numbers.add_small_integer(token) && !numbers.add(token)) fail_corrupt("\"{:.60}\" is no JSON value", token);
    }
  }

  void add_container(json::value& value, bool is_object, JsonShape& shape, unsigned depth) {
    if (depth > limits::kTypeDepth) {
      fail(ErrorCode::kLimit, "values are nested deeper than {} levels", limits::kTypeDepth);
    }
    shape.note(is_object ? JsonShape::kObject : JsonShape::kArray);
    if (is_object) {
      json::object object = value.get_object();
      return add_fields(object, shape, depth);
    }
    JsonShape& element = shape.is_mixed() ? shape : shape.element();
    for (json::value item : value.get_array()) {
      values_ += element.field_count();
      add_value(item, element, depth);
    }
  }

  JsonShape& root_;
  uint64_t objects_ = 0;
  uint64_t fields_ = 0;
  uint64_t values_ = 0;
};

/// The second pass: gathers the values at one place. Rows that lack it become null when the next value comes.
class JsonColumn {
 public:
  JsonColumn(const JsonShape& shape, TypePtr type) : shape_(shape), type_(std::move(type)) {
    children_.resize(type_->fields.size());
    if (type_->kind == Kind::kList) {
      offsets_.push_back(0);
    } else if (type_->kind != Kind::kStruct) {
      leaf_.emplace(type_, Spelling{}, 0);
    }
  }

  /// Of a struct: from now on, the fields that are not among these are passed over.
  void keep_only(std::span<const uint32_t> fields) {
    is_wanted_.resize(children_.size());
    for (const uint32_t field : fields) is_wanted_[field] = true;
  }

  void set_fields(uint64_t row, json::object& object) {
    begin_row(row);
    size_t likely = 0;
    for (json::field field : object) {
      const size_t index = shape_.find_field(key_of(field), likely);
      if (index == JsonShape::kNotFound) fail_text_changed();
      if (is_wanted_.empty() || is_wanted_[index]) set_child(index, row, field.value());
      likely = index + 1;
    }
  }

  ArrayPtr finish_child(size_t index, uint64_t size) {
    return children_[index] ? children_[index]->finish(size) : null_array(type_->fields[index].type, size);
  }

 private:
  void set_child(size_t index, uint64_t row, json::value& value) {
    const std::string_view token = token_of(value);
    if (token == "null") return;
    if (!children_[index]) {
      const JsonShape& shape = type_->kind == Kind::kList ? shape_.element() : shape_.field(index);
      children_[index] = std::make_unique<JsonColumn>(shape, type_->fields[index].type);
    }
    children_[index]->set(row, value, token);
  }

  void set(uint64_t row, json::value& value, std::string_view token) {
    if (type_->kind == Kind::kStruct) {
      json::object object = value.get_object();
      return set_fields(row, object);
    }
    begin_row(row);
    if (type_->kind == Kind::kList) {
      uint32_t end = offsets_.back();
      for (json::value item : value.get_array()) set_child(0, end++, item);
      return offsets_.push_back(end);
    }
    const std::string_view text = text_of(value, token);
    if (token.starts_with('"') && !leaf_->holds_text()) check_unambiguous(text, shape_.key(), *type_);
    if (!leaf_->append(text)) fail_unreadable(text, shape_.key(), *type_);
  }

  static std::string_view text_of(json::value& value, std::string_view token) {
    if (token == "{" || token == "[") return ascii::trim(value.raw_json().value());
    if (!token.starts_with('"')) return token;
    return token.find('\\') == token.npos ? token.substr(1, token.size() - 2) : value.get_string().value();
  }

  void begin_row(uint64_t row) {
    if (row < size_) fail_text_changed();
    if (row > size_) fill_with_nulls(row);
    size_ = row + 1;
  }

  void fill_with_nulls(uint64_t size) {
    if (leaf_) return leaf_->append_nulls(size - size_);
    validity_.resize(size_, true);
    validity_.resize(size, false);
    while (!offsets_.empty() && offsets_.size() <= size) offsets_.push_back(offsets_.back());
  }

  ArrayPtr finish(uint64_t size) {
    if (size > size_) fill_with_nulls(size);
    if (leaf_) return leaf_->finish();
    const ArrayPtr validity = validity_array(std::move(validity_), size);
    if (type_->kind == Kind::kList) {
      const ArrayPtr elements = finish_child(0, offsets_.back());
      return list_array(type_, offsets_array(offsets_.finish()), elements, validity);
    }
    std::vector<ArrayPtr> fields(children_.size());
    for (size_t i = 0; i < fields.size(); ++i) fields[i] = finish_child(i, size);
    return struct_array(type_, size, std::move(fields), validity);
  }

  const JsonShape& shape_;
  TypePtr type_;
  uint64_t size_ = 0;
  std::optional<ParsedColumn> leaf_;
  Bitmap validity_;  // Reaches as far as the last null.
  Vector<uint32_t> offsets_;
  std::vector<std::unique_ptr<JsonColumn>> children_;  // Each is made for its first value.
  std::vector<bool> is_wanted_;                        // Empty if all are.
};

struct JsonTable {
  std::shared_ptr<const JsonShape> shape;
  TypePtr type;

  std::vector<ArrayPtr> operator()(const TextBlock& block, std::span<const uint32_t> wanted) const {
    JsonColumn root(*shape, type);
    root.keep_only(wanted);
    uint64_t rows = 0;
    JsonSplitter splitter(block, true, JsonSplitter::State::kSurveyed);
    for_each_object(block, splitter, [&](json::object row) {
      root.set_fields(rows++, row);
      return true;
    });
    if (rows != block.rows) fail_text_changed();
    std::vector<ArrayPtr> arrays;
    arrays.reserve(wanted.size());
    for (const uint32_t index : wanted) arrays.push_back(root.finish_child(index, rows));
    return arrays;
  }
};

InputPtr read_json(const FileBytes& bytes, const ColumnTypes& types, const std::stop_token& stop) {
  TextSurvey survey(bytes, {}, "JSON has no other encoding", stop);
  const auto shape = std::make_shared<JsonShape>();
  ShapeFinder finder(*shape);
  JsonSplitter::State state = JsonSplitter::State::kStart;
  for (bool is_done = false; !is_done;) {
    JsonSplitter splitter(survey.window(), survey.is_last(), state);
    uint64_t rows = 0;
    finder.start_block();
    for_each_object(survey.window(), splitter, [&](json::object row) {
      finder.add_row(row);
      ++rows;
      return finder.values() < kMaxBlockValues;
    });
    is_done = survey.is_last() && finder.values() < kMaxBlockValues;
    state = splitter.state();
    survey.pass(splitter.position(), rows);
  }

  std::vector<Field> fields;
  for (size_t i = 0; i < shape->field_count(); ++i) {
    const JsonShape& column = shape->field(i);
    const TypePtr given = given_type(types, column.key());
    fields.push_back({column.key(), given ? given : column.type()});
  }
  const Field schema = make_schema(std::move(fields));
  return survey.finish(schema, JsonTable{shape, schema.type});
}

}  // namespace

InputPtr open_json(const FileBytes& bytes, const ColumnTypes& types, const std::stop_token& stop) {
  return at_place([&] { return bytes.name(); }, [&] { return read_json(bytes, types, stop); });
}

}  // namespace tailrace
