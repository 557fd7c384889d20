#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "array/value_test.h"
#include "expr/value_set.h"

namespace tailrace {

/// A pattern of SQL's LIKE, in which `%` stands for any text and `_` for any one character.
class LikePattern {
 public:
  /// After `escape`, a character stands for itself. Throws kInvalidArgument if the pattern ends with it.
  LikePattern(std::string_view pattern, std::optional<char> escape);

  bool matches(std::string_view text) const;

  /// A set that holds every match: the strings that start as the pattern does.
  ValueSet bounds() const;

  /// Whether all of bounds() matches, as for 'abc' and 'abc%'.
  bool fills_bounds() const;

  /// The longest run of plain bytes, which every match contains.
  std::string_view longest_substring() const;

 private:
  /// Some `_`, and then plain bytes.
  struct Step {
    size_t skipped = 0;
    std::string bytes;
  };
  /// What lies before, between or after the `%`. Has at least one step.
  using Part = std::vector<Step>;

  static std::optional<size_t> match_from(const Part& part, std::string_view text, size_t begin);
  static std::optional<size_t> match_until_end(const Part& part, std::string_view text);
  static std::optional<size_t> find(const Part& part, std::string_view text);

  std::vector<Part> parts_;
};

std::shared_ptr<const ValueTest> make_like_test(LikePattern pattern);

}  // namespace tailrace
