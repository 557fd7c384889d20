#include "text/json.h"

#include <simdjson.h>

#include <algorithm>

#include "base/error.h"
#include "base/limits.h"
#include "text/quoting.h"

namespace tailrace::text {
namespace {

namespace ondemand = simdjson::ondemand;

Json read_value(ondemand::value value, unsigned depth);

Json read_object(ondemand::object object, unsigned depth) {
  Json json = Json::object();
  for (ondemand::field field : object) {
    const std::string_view key = field.unescaped_key();
    json.items.push_back(read_value(field.value(), depth + 1));
    json.items.back().key = key;
  }
  return json;
}

Json read_array(ondemand::array array, unsigned depth) {
  Json json = Json::array();
  for (const ondemand::value item : array) json.items.push_back(read_value(item, depth + 1));
  return json;
}

Json read_number(ondemand::value value) {
  const std::string_view token = value.raw_json_token();
  value.get_double().value();  // Checks the spelling, which the token alone does not.
  return {Json::Kind::kNumber, std::string(token.substr(0, token.find_first_of(" \t\r\n")))};
}

Json read_value(ondemand::value value, unsigned depth) {
  if (depth > limits::kTreeDepth) fail(ErrorCode::kLimit, "it is nested over {} deep", limits::kTreeDepth);
  switch (value.type().value()) {
    case ondemand::json_type::object: return read_object(value.get_object(), depth);
    case ondemand::json_type::array: return read_array(value.get_array(), depth);
    case ondemand::json_type::string: return Json::string(std::string(value.get_string().value()));
    case ondemand::json_type::number: return read_number(value);
    case ondemand::json_type::boolean: return {Json::Kind::kBool, value.get_bool().value() ? "true" : "false"};
    default:
      if (!value.is_null().value()) throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
      return {};
  }
}

Json read_document(std::string_view text) {
  const simdjson::padded_string padded(text);
  ondemand::parser parser;
  ondemand::document document;
  if (const auto error = parser.iterate(padded).get(document)) throw simdjson::simdjson_error(error);
  try {
    Json json = read_value(document.get_value(), 0);
    if (!document.at_end()) throw simdjson::simdjson_error(simdjson::TRAILING_CONTENT);
    return json;
  } catch (const simdjson::simdjson_error& error) {
    const char* place = nullptr;
    if (document.current_location().get(place) != simdjson::SUCCESS) throw;
    fail(ErrorCode::kInvalidArgument, "not valid JSON near byte {}: {}", place - padded.data(), error.what());
  }
}

void append_to(std::string& out, const Json& json) {
  const bool is_object = json.kind == Json::Kind::kObject;
  if (json.kind == Json::Kind::kString) {
    out += json_string(json.text);
  } else if (!is_object && json.kind != Json::Kind::kArray) {
    out += json ? std::string_view(json.text) : "null";
  } else {
    out += is_object ? '{' : '[';
    for (const Json& item : json.items) {
      if (&item != json.items.data()) out += ',';
      if (is_object) out.append(json_string(item.key)).append(":");
      append_to(out, item);
    }
    out += is_object ? '}' : ']';
  }
}

}  // namespace

Json Json::parse(std::string_view text, std::string_view what) {
  try {
    return at_place([&] { return what; }, [&] { return read_document(text); });
  } catch (const simdjson::simdjson_error& error) {
    fail(ErrorCode::kInvalidArgument, "{}: not valid JSON: {}", what, error.what());
  }
}

const Json& Json::operator[](std::string_view name) const {
  static const Json kAbsent;
  const auto found = std::ranges::find(items.rbegin(), items.rend(), name, &Json::key);
  return found == items.rend() ? kAbsent : *found;
}

void Json::set(std::string_view name, Json value) {
  value.key = name;
  const auto found = std::ranges::find(items.rbegin(), items.rend(), name, &Json::key);
  if (found == items.rend()) {
    items.push_back(std::move(value));
  } else {
    *found = std::move(value);
  }
}

std::string Json::to_string() const {
  std::string out;
  append_to(out, *this);
  return out;
}

}  // namespace tailrace::text
