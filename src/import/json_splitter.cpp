#include "import/json_splitter.h"

#include "base/ascii.h"

namespace tailrace {

std::optional<std::string_view> JsonSplitter::next() {
  const std::string_view text = block_.text;
  const auto may_start_object = [&] { return state_ != State::kArrayItem && state_ != State::kArrayClosed; };
  for (; position_ < text.size() && !(text[position_] == '{' && may_start_object()); ++position_) {
    if (!ascii::is_space(text[position_]) && state_ != State::kSurveyed) pass_punctuation(text[position_]);
  }
  const bool in_array = state_ == State::kArrayOpened || state_ == State::kArrayItem || state_ == State::kArrayComma;
  if (position_ == text.size()) {
    if (!is_last_ || !in_array) return std::nullopt;
    fail_corrupt("{}: the array is never closed; was the file cut short?", block_.place_of(position_));
  }

  const std::optional<size_t> end = object_end();
  if (!end) {
    if (!is_last_) return std::nullopt;
    fail_corrupt("{}: this object is never closed; was it cut short?", block_.place_of(position_));
  }
  if (state_ != State::kSurveyed) state_ = in_array ? State::kArrayItem : State::kSequence;
  const size_t begin = std::exchange(position_, *end);
  return text.substr(begin, *end - begin);
}

void JsonSplitter::pass_punctuation(char c) {
  // Arrays may follow one another, as when files have been joined.
  if (c == '[' && (state_ == State::kStart || state_ == State::kArrayClosed)) {
    state_ = State::kArrayOpened;
  } else if (c == ',' && state_ == State::kArrayItem) {
    state_ = State::kArrayComma;
  } else if (c == ']' && (state_ == State::kArrayOpened || state_ == State::kArrayItem)) {
    state_ = State::kArrayClosed;
  } else if (c == ']' && state_ == State::kArrayComma) {
    fail_corrupt("{}: a comma follows the last object, which JSON does not allow", block_.place_of(position_));
  } else {
    const char* expected = state_ == State::kArrayClosed ? "nothing after the array"
                           : state_ == State::kArrayItem ? "\",\" or \"]\""
                                                         : "an object for each row";
    const std::string_view rest = block_.text.substr(position_);
    fail_corrupt("{}: expected {}, found \"{:.20}\"", block_.place_of(position_), expected,
                 rest.substr(0, rest.find_first_of("\r\n")));
  }
}

std::optional<size_t> JsonSplitter::object_end() {
  const std::string_view text = block_.text;
  finder_.seek(position_);
  size_t depth = 0;
  bool in_string = false;
  for (size_t at = finder_.next(); at < text.size(); at = finder_.next()) {
    if (text[at] == '"') {
      in_string = !in_string;
    } else if (text[at] == '\\') {
      finder_.seek(at + 2);
    } else if (!in_string) {
      depth = text[at] == '{' ? depth + 1 : depth - 1;
      if (depth == 0) return at + 1;
    }
  }
  return std::nullopt;
}

}  // namespace tailrace
