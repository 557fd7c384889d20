#include "text/json.h"

#include <algorithm>

#include "base/error.h"
#include "base/limits.h"
#include "kernels/utf8.h"
#include "text/quoting.h"
#include "values/json_escapes.h"
#include "values/scanner.h"

namespace tailrace::text {
namespace {

/// Takes just what RFC 8259 allows.
class DocumentParser {
 public:
  explicit DocumentParser(std::string_view text) : size_(text.size()), in_(text) {}

  Json document() {
    Json json = value(0);
    skip_spaces();
    if (!in_.at_end()) fail_expected("the end");
    return json;
  }

 private:
  Json value(unsigned depth) {
    if (depth > limits::kTreeDepth) fail(ErrorCode::kLimit, "it is nested over {} deep", limits::kTreeDepth);
    if (take('{')) return items(Json::object(), '}', depth);
    if (take('[')) return items(Json::array(), ']', depth);
    if (take('"')) return Json::string(rest_of_string());
    if (in_.take("null")) return {};
    for (const char* word : {"true", "false"}) {
      if (in_.take(word)) return {Json::Kind::kBool, word};
    }
    return number();
  }

  Json items(Json json, char close, unsigned depth) {
    if (take(close)) return json;
    do {
      std::string name = json.kind == Json::Kind::kObject ? key() : "";
      json.items.push_back(value(depth + 1));
      json.items.back().key = std::move(name);
    } while (take(','));
    if (!take(close)) fail_expected(format(R"("," or "{}")", close));
    return json;
  }

  std::string key() {
    if (!take('"')) fail_expected("a key in double quotes");
    std::string name = rest_of_string();
    if (!take(':')) fail_expected(R"(":")");
    return name;
  }

  Json number() {
    const std::string_view start = in_.rest();
    in_.take('-');
    if (!in_.take('0') && in_.take_digits().empty()) fail_expected("a value");
    if (in_.take('.') && in_.take_digits().empty()) fail_expected("a digit");
    if (in_.take('e') || in_.take('E')) {
      in_.take_sign();
      if (in_.take_digits().empty()) fail_expected("a digit");
    }
    return {Json::Kind::kNumber, std::string(start.substr(0, start.size() - in_.rest().size()))};
  }

  std::string rest_of_string() {
    std::string text;
    while (!in_.take('"')) {
      if (in_.at_end() || static_cast<unsigned char>(in_.rest()[0]) < ' ')
        fail_expected("the quote that closes a string");
      if (in_.rest()[0] == '\\') {
        char bytes[4];
        text.append(bytes, write_utf8(escaped_character(), bytes));
      } else {
        text += in_.rest()[0];
        in_.take(text.back());
      }
    }
    return text;
  }

  unsigned escaped_character() {
    for (size_t i = 0; i < kEscapeLetters.size(); ++i) {
      if (in_.take(std::string{'\\', kEscapeLetters[i]})) return kEscapedCharacters[i];
    }
    const unsigned unit = code_unit();
    if (!is_high_surrogate(unit) && !is_low_surrogate(unit)) return unit;
    const unsigned low = is_high_surrogate(unit) ? code_unit() : 0;
    if (!is_low_surrogate(low)) fail_expected("both halves of a surrogate pair");
    return code_of_surrogates(unit, low);
  }

  unsigned code_unit() {
    const std::string_view escape = in_.rest().substr(0, kUnicodeEscapeBytes);
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): it reads the bytes just counted, and no terminator.
    const auto unit = escape.size() == kUnicodeEscapeBytes ? read_unicode_escape(escape.data()) : std::nullopt;
    if (!unit) fail_expected(R"(an escape such as \n or \u00e9)");
    in_.take(escape);
    return *unit;
  }

  void skip_spaces() {
    while (in_.take(' ') || in_.take('\n') || in_.take('\r') || in_.take('\t')) continue;
  }

  bool take(char punctuation) {
    skip_spaces();
    return in_.take(punctuation);
  }

  [[noreturn]] void fail_expected(std::string_view expected) const {
    fail(ErrorCode::kInvalidArgument, "not valid JSON near byte {}: expected {}", size_ - in_.rest().size(), expected);
  }

  size_t size_;
  Scanner in_;
};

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
  if (!kernels::is_utf8(text)) fail(ErrorCode::kInvalidArgument, "{}: not valid JSON: it is not UTF-8", what);
  return at_place([&] { return what; }, [&] { return DocumentParser(text).document(); });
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
