// Cuts JSON into its top-level objects, so that an array of any length can be parsed an object at a time.
#pragma once

#include <optional>
#include <string_view>

#include "import/byte_finder.h"
#include "import/text_blocks.h"

namespace tailrace {

/// Finds objects by their braces, and checks what lies between them. What is inside is left to the parser.
class JsonSplitter {
 public:
  /// What came last before a text.
  enum class State {
    kStart,
    kSequence,  ///< An object outside any array, as in NDJSON.
    kArrayOpened,
    kArrayItem,
    kArrayComma,
    kArrayClosed,
    kSurveyed,  ///< Does not matter, since the text has been checked before.
  };

  /// Unless the text `is_last`, an object that is not closed is left for later.
  JsonSplitter(const TextBlock& block, bool is_last, State state)
      : block_(block), is_last_(is_last), state_(state), finder_(block.text, {'"', '\\', '{', '}'}) {}

  /// The next whole object, if there is one.
  std::optional<std::string_view> next();

  /// How many bytes have been passed, and what came last in them.
  size_t position() const { return position_; }
  State state() const { return state_; }

 private:
  void pass_punctuation(char c);
  std::optional<size_t> object_end();

  const TextBlock& block_;
  bool is_last_;
  State state_;
  ByteFinder finder_;
  size_t position_ = 0;
};

}  // namespace tailrace
