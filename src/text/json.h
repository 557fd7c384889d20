// JSON that is read and rewritten, as opposed to printed from columns.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tailrace::text {

/// A small JSON document as a tree, for requests and envelopes. It keeps the order of keys and the text of numbers.
struct Json {
  enum class Kind : uint8_t { kNull, kBool, kNumber, kString, kArray, kObject };

  Kind kind = Kind::kNull;
  std::string text = {};         ///< A string's content, or how a boolean or a number is spelt.
  std::vector<Json> items = {};  ///< Of an array or an object.
  std::string key = {};          ///< Under which an object holds this.

  /// Throws kInvalidArgument, or kLimit for deep nesting. `what` names the document, as in "the request".
  static Json parse(std::string_view text, std::string_view what);

  static Json string(std::string content) { return {Kind::kString, std::move(content)}; }
  static Json array(std::vector<Json> items = {}) { return {Kind::kArray, {}, std::move(items)}; }
  static Json object() { return {Kind::kObject}; }

  explicit operator bool() const { return kind != Kind::kNull; }

  /// The last member of that name, or a null.
  const Json& operator[](std::string_view name) const;

  /// Replaces the last member of that name, or adds one.
  void set(std::string_view name, Json value);

  /// Without white space.
  std::string to_string() const;
};

}  // namespace tailrace::text
