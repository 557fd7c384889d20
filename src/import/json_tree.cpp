// A parser of JSON that knows its rows are alike. Having seen `,"fare":` follow the value of "trip", it next time only
// compares those bytes, and so neither looks for the key's end nor looks it up. Vector code has marked where strings
// end, and digits are passed eight at a time.
#include "import/json_tree.h"

#include <algorithm>

#include "base/limits.h"
#include "import/digit_words.h"
#include "kernels/text_structure.h"
#include "values/json_escapes.h"

namespace tailrace {
namespace {

class JsonQuoting final : public Quoting {
 public:
  std::optional<char> quote() const override { return '"'; }
  bool may_have_escapes(std::string_view text) const override { return text.find('\\') != text.npos; }

  char* unescape(std::string_view cell, bool is_quoted, char* out) const override {
    while (!cell.empty()) {
      if (!is_quoted || cell.front() != '\\') {
        const size_t plain = is_quoted ? std::min(cell.find('\\'), cell.size()) : cell.size();
        out = static_cast<char*>(std::memmove(out, cell.data(), plain)) + plain;
        cell.remove_prefix(plain);
      } else if (cell[1] != 'u') {
        *out++ = kEscapedCharacters[kEscapeLetters.find(cell[1])];
        cell.remove_prefix(2);
      } else {
        unsigned code = take_unit(cell);
        if (is_high_surrogate(code)) code = code_of_surrogates(code, take_unit(cell));
        out = write_utf8(code, out);
      }
    }
    return out;
  }

 private:
  static unsigned take_unit(std::string_view& cell) {
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): it reads a fixed count of bytes, and no terminator.
    const unsigned unit = read_unicode_escape(cell.data()).value_or(0);
    cell.remove_prefix(kUnicodeEscapeBytes);
    return unit;
  }
};

/// The zeros after the text end it.
inline const char* skip_json_spaces(const char* at) {
  while (static_cast<unsigned char>(*at) <= ' ' && is_json_space(*at)) ++at;
  return at;
}

/// Compares by words, since a call would cost more than these few bytes do.
inline bool has_same_bytes(const char* a, const char* b, size_t size) {
  const auto difference = [&](size_t at) { return load<uint64_t>(a + at) ^ load<uint64_t>(b + at); };
  if (size < 8) return difference(0) << (64 - 8 * size) == 0;
  uint64_t different = difference(0) | difference(size - 8);
  for (size_t at = 8; at + 8 < size; at += 8) different |= difference(at);
  return different == 0;
}

/// What lies before the next punctuation, for messages.
std::string_view word_at(const char* at) { return {at, std::max<size_t>(std::strcspn(at, ",:]} \t\r\n"), *at != 0)}; }

}  // namespace

const Quoting& json_quoting() {
  static const JsonQuoting quoting;
  return quoting;
}

void give_type(JsonNode& node, const Type& type) {
  node.given = &type;
  node.is_opaque = !is_nested(type);
  if (type.kind != Kind::kStruct) return;
  for (const Field& field : type.fields) node.given_by_key.emplace(field.name, field.type.get());
}

JsonParser::JsonParser(std::string_view text, bool drops_unknown_keys)
    : text_(text), drops_unknown_keys_(drops_unknown_keys), string_stops_(text.size() / 64 + 2) {
  // The first zero after the text stops a string too.
  kernels::mark_json_string_stops({text.data(), text.size() + 1}, string_stops_.data());
  string_stops_.back() = 0;
  discarded_.is_opaque = true;
}

size_t JsonParser::add_row(size_t position, JsonNode& rows, const GivenTypes& columns) {
  if (text_[position] != '{') fail_expected(text_.data() + position, "an object for each row");
  columns_ = &columns;
  discarded_.cells.clear();
  return container(text_.data() + position, rows, 1) - text_.data();
}

inline Cell JsonParser::cell(const char* begin, const char* end) const {
  return {static_cast<uint32_t>(begin - text_.data()), static_cast<uint32_t>(end - begin)};
}

/// The closing quote of the string whose text starts at `at`.
[[gnu::always_inline]] inline const char* JsonParser::string_end(const char* at) {
  constexpr size_t kBitsAtAnyOffset = 56;
  const auto* const stops = reinterpret_cast<const std::byte*>(string_stops_.data());
  while (true) {
    const size_t position = at - text_.data();
    const uint64_t ahead = load<uint64_t>(stops + position / 8) >> (position % 8);
    if (ahead == 0) {
      at += kBitsAtAnyOffset;
      continue;
    }
    at += std::countr_zero(ahead);
    if (*at == '"') [[likely]]
      return at;
    at = escape_end(at);
  }
}

const char* JsonParser::escape_end(const char* at) {
  if (*at != '\\') fail_expected(at, "the quote that closes a string");
  if (kEscapeLetters.find(at[1]) != std::string_view::npos) return at + 2;
  const std::optional<unsigned> unit = read_unicode_escape(at);
  if (!unit) fail_expected(at, "an escape such as \\n, \\\\ or \\u00e9");
  const char* const end = at + kUnicodeEscapeBytes;
  if (is_high_surrogate(*unit) && is_low_surrogate(read_unicode_escape(end).value_or(0)))
    return end + kUnicodeEscapeBytes;
  if (is_high_surrogate(*unit) || is_low_surrogate(*unit)) {
    fail_at(at, format("{} is a surrogate without its other half, and so no character", std::string_view(at, end)));
  }
  return end;
}

/// For numbers that are not plain digits: exponents, NaN and the like.
const char* JsonParser::literal_end(const char* at) {
  const auto is_part = [](char c) {
    return ascii::is_digit(c) || ascii::is_letter(c) || c == '.' || c == '-' || c == '+';
  };
  const std::string_view word(at, std::find_if_not(at, text_.data() + text_.size(), is_part));
  if (!DecimalText::parse(word) && !parse_double(word)) fail_expected(at, "a value");
  return at + word.size();
}

[[gnu::always_inline]] inline const char* JsonParser::value(const char* at, JsonNode& node, unsigned depth) {
  const char first = *at;
  if (first == '"') {
    const char* const end = string_end(at + 1);
    node.cells.push_back(cell(at + 1, end));
    node.kinds |= kJsonString;
    return end + 1;
  }
  const char* end = nullptr;
  if (const char* const digits = at + (first == '-'); ascii::is_digit(*digits)) {
    end = skip_digits(digits);
    if (*end == '.') end = skip_digits(end + 1);
    if ((*end | 0x20) == 'e') end = literal_end(at);
  } else if (load<uint32_t>(at) == load<uint32_t>("null")) {
    node.cells.push_back({});
    return at + 4;
  } else if (load<uint32_t>(at) == load<uint32_t>("true")) {
    end = at + 4;
  } else if (first == 'f' && load<uint32_t>(at + 1) == load<uint32_t>("alse")) {
    end = at + 5;
  } else if (first == '{' || first == '[') {
    return container(at, node, depth + 1);
  } else {
    end = literal_end(at);
  }
  node.cells.push_back(cell(at, end));
  node.kinds |= kJsonLiteral;
  return end;
}

size_t JsonParser::add_value(size_t position, JsonNode& node) {
  discarded_.cells.clear();
  return value(text_.data() + position, node, 1) - text_.data();
}

std::optional<size_t> JsonParser::find_value_end(size_t position) {
  try {
    return add_value(position, discarded_);
  } catch (const JsonProblem&) {
    return std::nullopt;
  }
}

const char* JsonParser::container(const char* at, JsonNode& node, unsigned depth) {
  if (depth > limits::kTypeDepth) {
    fail_at(at, format("values are nested deeper than {} levels", limits::kTypeDepth), ErrorCode::kLimit);
  }
  const size_t index = node.cells.size();
  node.cells.push_back({});
  node.kinds |= *at == '[' ? kJsonArray : kJsonObject;
  const bool has_fields = !node.is_opaque && (node.given == nullptr || node.given->kind == Kind::kStruct);
  const char* const end = *at == '['   ? elements(at, node, depth)
                          : has_fields ? fields(at, node, depth)
                                       : entries(at, node, depth);
  node.cells[index] = cell(at, end);
  return end;
}

/// Passes the spaces after an item, to the comma or the closing bracket.
inline const char* JsonParser::after_item(const char* at, char close) {
  at = skip_json_spaces(at);
  if (*at != ',' && *at != close) fail_expected(at, close == '}' ? R"("," or "}")" : R"("," or "]")");
  return at;
}

/// Passes a key and its colon, to the start of the value.
const char* JsonParser::key(const char* at, Cell& name) {
  if (*at != '"') fail_expected(at, "a key in double quotes");
  const char* const end = string_end(at + 1);
  name = cell(at + 1, end);
  at = skip_json_spaces(end + 1);
  if (*at != ':') fail_expected(at, "\":\"");
  return skip_json_spaces(at + 1);
}

const char* JsonParser::fields(const char* at, JsonNode& node, unsigned depth) {
  const char* const open = at;
  const char* const text_end = text_.data() + text_.size();
  const auto parent = static_cast<uint32_t>(node.cells.size() - 1);
  JsonNode::Prediction* prediction = &node.first_field;
  while (true) {
    JsonNode* field = prediction->field;
    if (prediction->size <= static_cast<size_t>(text_end - at) &&
        has_same_bytes(at, prediction->text, prediction->size)) {
      at = skip_json_spaces(at + prediction->size);
    } else {
      const char* const before = at;
      if (at != open) {
        at = after_item(at, '}');
        if (*at == '}') return at + 1;
      }
      at = skip_json_spaces(at + 1);
      if (before == open && *at == '}') return at + 1;
      Cell name;
      at = key(at, name);
      field = field_for(node, name, depth);
      if (field == nullptr) {
        at = value(at, discarded_, depth);
        prediction = &discarded_.next_field;
        continue;
      }
      if (prediction != &discarded_.next_field) *prediction = {before, static_cast<size_t>(at - before), field};
    }
    if (field->next_parent != parent || !field->parents.empty()) [[unlikely]]
      note_gap(*field, parent, at);
    field->next_parent = parent + 1;
    at = value(at, *field, depth);
    prediction = &field->next_field;
  }
}

/// Null for a key whose values are not wanted.
JsonNode* JsonParser::field_for(JsonNode& node, Cell name, unsigned depth) {
  const std::string_view text = CellText{text_, &json_quoting()}.value(name, scratch_);
  if (const auto found = node.field_by_key.find(text); found != node.field_by_key.end()) return found->second;

  const Type* given = nullptr;
  if (depth == 1) {
    given = columns_->find(std::string(text)).get();
  } else if (const auto found = node.given_by_key.find(text); found != node.given_by_key.end()) {
    given = found->second;
  } else if (node.given == nullptr && node.fields.size() == kMostStructFields) {
    node.is_opaque = true;
  }
  if (node.is_opaque || (given == nullptr && drops_unknown_keys_)) return nullptr;
  if (++field_count_ > limits::kTextFields) {
    fail_at(text_.data() + name.begin, format("there are more than {} keys", limits::kTextFields), ErrorCode::kLimit);
  }
  JsonNode& field = *node.fields.emplace_back(std::make_unique<JsonNode>());
  field.key = text;
  if (given != nullptr) give_type(field, *given);
  node.field_by_key.emplace(field.key, &field);
  return &field;
}

void JsonParser::note_gap(JsonNode& field, uint32_t parent, const char* at) {
  if (field.next_parent > parent) fail_at(at, format("an object has the key \"{:.60}\" twice", field.key));
  while (field.parents.size() < field.cells.size()) field.parents.push_back(field.parents.size());
  field.parents.push_back(parent);
}

JsonNode& JsonParser::element_of(JsonNode& node) {
  if (node.element) return *node.element;
  node.element = std::make_unique<JsonNode>();
  node.element->key = node.key;
  if (node.given != nullptr) give_type(*node.element, *node.given->element().type);
  return *node.element;
}

/// An object whose keys are not fields: a given map's, or those of text.
const char* JsonParser::entries(const char* at, JsonNode& node, unsigned depth) {
  const bool is_map = !node.is_opaque && node.given->kind == Kind::kMap;
  if (is_map && !node.map_values) {
    node.map_values = std::make_unique<JsonNode>();
    node.map_values->key = node.key;
    give_type(*node.map_values, *node.given->element().type->fields[1].type);
  }
  JsonNode& values = is_map ? *node.map_values : discarded_;
  at = skip_json_spaces(at + 1);
  for (bool has_more = *at != '}'; has_more;) {
    Cell name;
    at = after_item(value(key(at, name), values, depth), '}');
    if (is_map) node.map_keys.push_back(name);
    has_more = *at == ',';
    if (has_more) at = skip_json_spaces(at + 1);
  }
  if (is_map) node.entry_ends.push_back(values.cells.size());
  return at + 1;
}

const char* JsonParser::elements(const char* at, JsonNode& node, unsigned depth) {
  const bool is_list = !node.is_opaque && (node.given == nullptr || node.given->kind != Kind::kStruct);
  JsonNode& element = is_list ? element_of(node) : discarded_;
  at = skip_json_spaces(at + 1);
  for (bool has_more = *at != ']'; has_more;) {
    at = after_item(value(at, element, depth), ']');
    has_more = *at == ',';
    if (has_more) at = skip_json_spaces(at + 1);
  }
  if (is_list) node.element_ends.push_back(element.cells.size());
  return at + 1;
}

void JsonParser::fail_expected(const char* at, std::string_view expected) const {
  if (*at == '\n' || *at == '\r') fail_at(at, format("expected {}, found the end of the line", expected));
  if (static_cast<unsigned char>(*at) < ' ') fail_at(at, format("expected {}, found the byte {}", expected, int{*at}));
  fail_at(at, format("expected {}, found \"{:.20}\"", expected, word_at(at)));
}

void JsonParser::fail_at(const char* at, std::string message, ErrorCode code) const {
  throw JsonProblem(at - text_.data(), std::move(message), code);
}

}  // namespace tailrace
