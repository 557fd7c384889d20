// JSON, cut into a column of cells for each place in its rows, such as under the key "trip" and then "fare".
// Its memory follows the text, however many keys the rows lack.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/buffer.h"
#include "import/cell_rules.h"

namespace tailrace {

/// A nested object with more keys than this is a map, as from users' names to their scores, and is kept as text.
constexpr size_t kMostStructFields = 1000;

enum JsonKinds : unsigned { kJsonLiteral = 1, kJsonString = 2, kJsonArray = 4, kJsonObject = 8 };

struct JsonNode {
  /// The text that came next the last time, up to the start of a value, and the field whose value that was.
  struct Prediction {
    const char* text = nullptr;
    size_t size = SIZE_MAX;
    JsonNode* field = nullptr;
  };

  /// Each value, also each null. Arrays and objects are cells of all their text.
  Vector<Cell> cells;

  /// For a field: which of the parent's cells each value belongs to. Empty as long as none has lacked the field.
  Vector<uint32_t> parents;
  uint32_t next_parent = 0;

  unsigned kinds = 0;
  Prediction first_field;
  Prediction next_field;

  /// The type that the values are to be read as, if that is known.
  const Type* given = nullptr;

  /// Whether the values will be text, so that their parts are only checked.
  bool is_opaque = false;

  std::string key;
  std::vector<std::unique_ptr<JsonNode>> fields;
  std::unordered_map<std::string_view, JsonNode*> field_by_key;
  std::unordered_map<std::string_view, const Type*> given_by_key;

  /// The elements of all the arrays, and for each array where its own end.
  std::unique_ptr<JsonNode> element;
  Vector<uint32_t> element_ends;

  /// Likewise for the entries of objects, if a map is given.
  Vector<Cell> map_keys;
  std::unique_ptr<JsonNode> map_values;
  Vector<uint32_t> entry_ends;

  const JsonNode* find_field(std::string_view name) const {
    const auto found = field_by_key.find(name);
    return found == field_by_key.end() ? nullptr : found->second;
  }
};

/// The parser has checked every escape.
const Quoting& json_quoting();

/// Where and why text is no JSON. It does not leave this folder.
struct JsonProblem : std::exception {
  JsonProblem(size_t at, std::string text, ErrorCode kind) : position(at), message(std::move(text)), code(kind) {}
  const char* what() const noexcept override { return message.c_str(); }

  size_t position;
  std::string message;
  ErrorCode code;
};

/// Takes JSON, and also NaN and Infinity, which Python writes. Its functions throw JsonProblem, after which the tree is
/// of no use but for finding more problems.
class JsonParser {
 public:
  /// `text` is UTF-8, and kSlackBytes of zeros follow it. Keys that a given struct lacks are passed over if it
  /// `drops_unknown_keys`.
  JsonParser(std::string_view text, bool drops_unknown_keys);

  /// Adds what must be an object, at `position`, to `rows`, whose fields have the types in `columns`. Returns where it
  /// ends.
  size_t add_row(size_t position, JsonNode& rows, const GivenTypes& columns);

  /// Where the value at `position` ends, if it is JSON.
  std::optional<size_t> find_value_end(size_t position);

  /// Adds the value at `position` to `node`, and returns where it ends.
  size_t add_value(size_t position, JsonNode& node);

 private:
  const char* value(const char* at, JsonNode& node, unsigned depth);
  const char* container(const char* at, JsonNode& node, unsigned depth);
  const char* fields(const char* at, JsonNode& node, unsigned depth);
  const char* entries(const char* at, JsonNode& node, unsigned depth);
  const char* elements(const char* at, JsonNode& node, unsigned depth);
  const char* key(const char* at, Cell& name);
  const char* string_end(const char* at);
  const char* escape_end(const char* at);
  const char* literal_end(const char* at);
  const char* after_item(const char* at, char close);
  JsonNode* field_for(JsonNode& node, Cell name, unsigned depth);
  void note_gap(JsonNode& field, uint32_t parent, const char* at);
  JsonNode& element_of(JsonNode& node);
  Cell cell(const char* begin, const char* end) const;
  [[noreturn]] void fail_expected(const char* at, std::string_view expected) const;
  [[noreturn]] void fail_at(const char* at, std::string message, ErrorCode code = ErrorCode::kCorrupt) const;

  std::string_view text_;
  bool drops_unknown_keys_;
  Vector<uint64_t> string_stops_;
  const GivenTypes* columns_ = nullptr;
  size_t field_count_ = 0;
  JsonNode discarded_;
  std::string scratch_;
};

/// Makes `node` expect values of `type`.
void give_type(JsonNode& node, const Type& type);

/// JSON's four, which are fewer than ASCII's.
constexpr bool is_json_space(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

}  // namespace tailrace
